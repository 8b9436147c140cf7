/**
 * The tables of a model, and how their rows start and where they live. It may use {@code data}, {@code internal.check},
 * {@code internal.hash} and {@code update}.
 */
package dev.flinkps.table;
