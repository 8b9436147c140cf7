// Checkpoints name its codecs, so those cannot move.

/** Turns values into bytes and back. It may use {@code data} and {@code metric}. */
package dev.flinkps.internal.wire;
