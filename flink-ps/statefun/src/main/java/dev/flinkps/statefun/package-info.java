/**
 * Holds parameters in remote Stateful Functions, and serves those. It may use the core's API, {@code internal.*},
 * {@code statefun.http}, Jackson, StateFun and Jetty.
 */
package dev.flinkps.statefun;
