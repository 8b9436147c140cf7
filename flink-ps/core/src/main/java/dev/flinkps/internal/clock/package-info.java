/**
 * Which workers a round waits for, as a worker and as a server see it. It may use {@code internal.placement},
 * {@code internal.protocol} and {@code metric}.
 */
package dev.flinkps.internal.clock;
