/** Reads a schema in Protobuf's language, and turns its messages into JSON. It may use {@code data}, {@code ml.internal.text}, Protobuf and Jackson. */
package dev.flinkps.ml.internal.protobuf;
