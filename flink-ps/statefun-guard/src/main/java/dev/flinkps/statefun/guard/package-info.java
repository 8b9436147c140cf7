/** Mends the Kafka records on which StateFun's runtime would fail for ever. It may use Kafka. */
package dev.flinkps.statefun.guard;
