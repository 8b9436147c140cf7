/** Checks arguments, and starts threads. It may use {@code data}. */
package dev.flinkps.internal.check;
