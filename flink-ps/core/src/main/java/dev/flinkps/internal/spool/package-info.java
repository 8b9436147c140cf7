/** Keeps records in a temporary file, and reads them in order or shuffled. It may use {@code internal.hash}. */
package dev.flinkps.internal.spool;
