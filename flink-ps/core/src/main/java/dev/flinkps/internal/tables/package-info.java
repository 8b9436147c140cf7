/**
 * A table's stored shape, and the rules for the tables of a plan. It may use {@code internal.check},
 * {@code internal.wire}, {@code table} and {@code update}.
 */
package dev.flinkps.internal.tables;
