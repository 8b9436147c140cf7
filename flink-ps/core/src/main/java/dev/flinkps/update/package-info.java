/** The functions by which servers apply pushes to rows. It may use {@code internal.check}. */
package dev.flinkps.update;
