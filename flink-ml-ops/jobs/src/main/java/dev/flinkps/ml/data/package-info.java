// The classes of this package that parse one record are in flink-ml-ops-scoring.

/**
 * Reads examples from files, watched folders and topics. It may use {@code ml.internal.registry}, {@code data}, {@code flink}, {@code flink.io},
 * {@code metric}, {@code ml.internal.cells}, {@code ml.internal.events}, {@code ml.internal.queue}, {@code ml.internal.roll}, {@code ml.internal.file}, {@code ml.internal.folder}, {@code ml.internal.parser},
 * {@code ml.internal.reader}, {@code ml.internal.table}, {@code ml.internal.text}, {@code ml.internal.topic},
 * {@code ml.spec}, {@code table}, Flink and Kafka.
 */
package dev.flinkps.ml.data;
