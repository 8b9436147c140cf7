package dev.flinkps.harness.internal.cluster;

/** What a {@code Disturbance} does to a job, and the counts with which that is then restored. */
public record Fault(Kind kind, int workers, int servers) {
    public enum Kind {
        CRASH,
        SAVEPOINT,
        STOP,
        DRAIN
    }
}
