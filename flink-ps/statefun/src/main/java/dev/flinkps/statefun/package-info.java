/**
 * Holds parameters in remote Stateful Functions, and serves those. It may use the core's API, {@code internal.*},
 * Jackson, StateFun and the JDK's HTTP server.
 */
package dev.flinkps.statefun;
