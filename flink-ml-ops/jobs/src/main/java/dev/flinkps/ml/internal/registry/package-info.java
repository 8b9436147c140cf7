/** Fetches schemas from a registry, and turns the records that name them into JSON. It may use {@code data}, {@code ml.internal.avro}, {@code ml.internal.protobuf}, {@code ml.internal.text}, Avro and Jackson. */
package dev.flinkps.ml.internal.registry;
