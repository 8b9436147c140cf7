package dev.flinkps.harness;

/** What a {@code Disturbance} does to a job, and the counts with which that is then restored. */
record Fault(Kind kind, int workers, int servers) {
    enum Kind {
        CRASH,
        SAVEPOINT,
        STOP,
        DRAIN
    }
}
