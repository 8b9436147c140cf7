/**
 * The interfaces of a worker, and the plans that say what to train. It may use {@code data}, {@code internal.check},
 * {@code internal.tables}, {@code metric} and {@code table}.
 */
package dev.flinkps.worker;
