/** Listens for HTTP requests, for functions and for models alike. It may use Jetty. */
package dev.flinkps.statefun.http;
