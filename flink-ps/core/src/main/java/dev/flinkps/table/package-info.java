/**
 * The tables of a model, and how their rows start and where they live. It may use {@code data},
 * {@code internal.check}, {@code internal.keys} and {@code update}.
 */
package dev.flinkps.table;
