package dev.flinkps.harness.internal.sim;

/** How examples reach the workers. Users choose among these with the enum {@code Feed}, which describes each. */
public enum InputMode {
    DATASET,
    STREAM,
    SHARED_STREAM,
    UNBOUNDED_STREAM
}
