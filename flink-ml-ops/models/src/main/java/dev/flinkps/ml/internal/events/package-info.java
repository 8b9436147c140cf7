/**
 * What the features that are computed from events mean: the event in a record, the row that a key has, and the values that it gives. It may
 * use the core's API, {@code ml.internal.parser}, {@code ml.internal.table}, {@code ml.internal.text} and {@code ml.spec}.
 */
package dev.flinkps.ml.internal.events;
