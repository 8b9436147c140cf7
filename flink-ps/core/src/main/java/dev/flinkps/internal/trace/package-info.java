/**
 * The format of a recorded run. It may use the core's API, {@code internal.model}, {@code internal.placement},
 * {@code internal.protocol}, {@code internal.tables} and {@code internal.wire}.
 */
package dev.flinkps.internal.trace;
