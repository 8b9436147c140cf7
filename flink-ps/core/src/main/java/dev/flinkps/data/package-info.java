/**
 * Bounded input, the codecs that store examples, files that are written whole, and the exceptions that users see. It may use
 * {@code internal.spool} and {@code metric}.
 */
package dev.flinkps.data;
