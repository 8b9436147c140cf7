/** A Flink in this process, without the services that only a cluster needs. It may use Flink. */
package dev.flinkps.cli.internal.embedded;
