package dev.flinkps.table;

import dev.flinkps.metric.Metrics;

/**
 * What happens to a push that is NaN or infinite. It never reaches a row.
 *
 * <p>Finite pushes that overflow when they are merged or applied always fail the job.
 */
public enum NonFinite {
    /** Fails the job, naming table and key. */
    FAIL,
    /** Leaves the row's push out, and counts it in {@link Metrics#SKIPPED_PUSHES}. */
    SKIP
}
