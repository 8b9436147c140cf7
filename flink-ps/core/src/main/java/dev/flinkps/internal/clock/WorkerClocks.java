package dev.flinkps.internal.clock;

import dev.flinkps.internal.protocol.ToWorker;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a server knows of each worker: its clock, and whether rounds wait for it. Built anew after every restore. */
public final class WorkerClocks {
    public enum Status {
        /** Rounds wait for it. So they do for a worker that has not been heard from yet. */
        ACTIVE,
        IDLE,
        AT_EPOCH_END,
        FINISHED
    }

    private final long[] clocks;
    private final Status[] statuses;
    private final long[] marks;
    /** Where each worker that is at an epoch's end says it is. */
    private final String[] places;

    public WorkerClocks(int workers, long round) {
        clocks = new long[workers];
        statuses = new Status[workers];
        marks = new long[workers];
        places = new String[workers];
        Arrays.fill(clocks, round);
        Arrays.fill(statuses, Status.ACTIVE);
        Arrays.fill(marks, ToWorker.Aligning.NONE);
    }

    public int size() {
        return clocks.length;
    }

    public void set(int worker, Status status, long clock) {
        statuses[worker] = status;
        clocks[worker] = Math.max(clocks[worker], clock);
    }

    public void arrive(int worker, long clock, String place) {
        set(worker, Status.AT_EPOCH_END, clock);
        places[worker] = place;
    }

    public boolean hasArrived(int worker) {
        return statuses[worker] == Status.AT_EPOCH_END;
    }

    public boolean noneHasArrived() {
        return IntStream.range(0, size()).noneMatch(this::hasArrived);
    }

    public boolean allAreInOnePlace() {
        return Arrays.stream(places).allMatch(places[0]::equals);
    }

    /** Such as "workers 0, 1 are at barrier(); worker 2 is still running". */
    public String whereabouts() {
        Map<String, List<String>> byPlace = new LinkedHashMap<>();
        for (int worker = 0; worker < size(); worker++) {
            byPlace.computeIfAbsent(hasArrived(worker) ? places[worker] : "still running", unused -> new ArrayList<>())
                    .add(String.valueOf(worker));
        }
        return byPlace.entrySet().stream()
                .map(group -> (group.getValue().size() == 1 ? "worker %s is " : "workers %s are ")
                                .replace("%s", String.join(", ", group.getValue()))
                        + group.getKey())
                .collect(Collectors.joining("; "));
    }

    public boolean allAre(Status status) {
        return Arrays.stream(statuses).allMatch(other -> other == status);
    }

    /** The rounds to which no more pushes can come: up to the slowest active worker, or all if none is active. */
    public long completeRounds() {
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

    public void mark(int worker, long checkpoint) {
        marks[worker] = checkpoint;
    }

    /** The checkpoint whose alignment holds back a worker that rounds wait for, or any worker if a cut may wait for its marker. */
    public long aligning(boolean anyWorker) {
        return IntStream.range(0, size())
                .filter(worker -> anyWorker || statuses[worker] == Status.ACTIVE)
                .mapToLong(worker -> marks[worker])
                .max()
                .orElse(ToWorker.Aligning.NONE);
    }
}
