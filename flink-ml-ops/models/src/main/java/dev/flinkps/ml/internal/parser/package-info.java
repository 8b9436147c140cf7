/**
 * Parses one record of any format: its syntax yields cells, and a schema or the roles of ratings say what they mean. It may use
 * the core's API, {@code ml.internal.cells}, {@code ml.internal.table}, {@code ml.internal.text}, {@code ml.spec} and Jackson.
 */
package dev.flinkps.ml.internal.parser;
