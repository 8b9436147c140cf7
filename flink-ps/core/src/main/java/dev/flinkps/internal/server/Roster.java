package dev.flinkps.internal.server;

import dev.flinkps.internal.wire.ToWorker;
import java.util.Arrays;
import java.util.stream.IntStream;

/** What a server knows of each worker: its clock, and whether rounds wait for it. Built anew after every restore. */
final class Roster {
    enum Status {
        /** Rounds wait for it. So they do for a worker that has not been heard from yet. */
        ACTIVE,
        IDLE,
        AT_EPOCH_END,
        FINISHED
    }

    private final long[] clocks;
    private final Status[] statuses;
    private final long[] marks;

    Roster(int workers, long round) {
        clocks = new long[workers];
        statuses = new Status[workers];
        marks = new long[workers];
        Arrays.fill(clocks, round);
        Arrays.fill(statuses, Status.ACTIVE);
        Arrays.fill(marks, ToWorker.Aligning.NONE);
    }

    int size() {
        return clocks.length;
    }

    void set(int worker, Status status, long clock) {
        statuses[worker] = status;
        clocks[worker] = Math.max(clocks[worker], clock);
    }

    boolean allAre(Status status) {
        return Arrays.stream(statuses).allMatch(other -> other == status);
    }

    /** The rounds to which no more pushes can come: up to the slowest active worker, or all if none is active. */
    long completeRounds() {
        long slowest = Long.MAX_VALUE;
        long fastest = 0;
        for (int worker = 0; worker < clocks.length; worker++) {
            fastest = Math.max(fastest, clocks[worker]);
            if (statuses[worker] == Status.ACTIVE) {
                slowest = Math.min(slowest, clocks[worker]);
            }
        }
        return Math.min(slowest, fastest);
    }

    void mark(int worker, long checkpoint) {
        marks[worker] = checkpoint;
    }

    /** The checkpoint whose alignment holds back a worker that rounds wait for. */
    long aligning() {
        return IntStream.range(0, size())
                .filter(worker -> statuses[worker] == Status.ACTIVE)
                .mapToLong(worker -> marks[worker])
                .max()
                .orElse(ToWorker.Aligning.NONE);
    }
}
