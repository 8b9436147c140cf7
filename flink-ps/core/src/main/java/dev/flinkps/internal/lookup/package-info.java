/**
 * The format of lookup tables, and a reader's copy of one. It may use {@code data}, {@code internal.folder} and
 * {@code internal.wire}.
 */
package dev.flinkps.internal.lookup;
