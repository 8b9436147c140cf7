package dev.flinkps.harness;

/** How a {@link Scenario}'s examples reach the workers. For streams, each worker's first share is one lane. */
public enum Feed {
    /** The workers read the dataset themselves, for the plan's epochs. */
    DATASET,
    /** A bounded stream with a source subtask for each worker. */
    STREAM,
    /** A bounded stream from one source, which sends long bursts to one worker and so starves the others. */
    SHARED_STREAM,
    /** An unbounded stream that pauses. It is drained only after every example has been learned. */
    UNBOUNDED_STREAM
}
