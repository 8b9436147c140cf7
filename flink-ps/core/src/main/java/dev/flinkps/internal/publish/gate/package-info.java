/**
 * Judges versions on data that they did not learn, and remembers what became of them. It may use the core's API,
 * {@code internal.access}, {@code internal.publish}, {@code internal.settings} and {@code internal.wire}.
 */
package dev.flinkps.internal.publish.gate;
