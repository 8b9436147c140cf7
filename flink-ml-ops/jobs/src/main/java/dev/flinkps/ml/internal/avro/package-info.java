/** Turns Avro's values into JSON. It may use {@code ml.internal.text}, Avro and Jackson. */
package dev.flinkps.ml.internal.avro;
