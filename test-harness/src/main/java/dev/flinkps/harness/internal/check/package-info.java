/** Judges whether a run has kept the guarantees. It may use the core's API and {@code internal.*}. */
package dev.flinkps.harness.internal.check;
