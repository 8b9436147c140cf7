/**
 * Bounded input, the codecs that store examples, and the exceptions that users see. It may use
 * {@code internal.data}, {@code internal.wire} and {@code metric}.
 */
package dev.flinkps.data;
