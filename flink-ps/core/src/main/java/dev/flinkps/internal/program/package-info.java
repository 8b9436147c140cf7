/**
 * Runs a key-value program as a worker, with the journal by which it resumes. It may use the core's API, {@code internal.check},
 * {@code internal.clock}, {@code internal.data}, {@code internal.hash}, {@code internal.keys}, {@code internal.placement},
 * {@code internal.protocol}, {@code internal.settings}, {@code internal.tables}, {@code internal.wire} and {@code internal.worker}.
 */
package dev.flinkps.internal.program;
