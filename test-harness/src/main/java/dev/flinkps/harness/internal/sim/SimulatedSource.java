package dev.flinkps.harness.internal.sim;

import java.util.BitSet;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Sends lanes of examples into the workers' bounded inputs, and barriers between them. Lane i feeds worker i % n. */
final class SimulatedSource<I, O> {
    private final World world;
    private final InputMode feed;
    private final List<List<I>> lanes;
    private final List<SimulatedWorker<I, O>> workers;
    private final int[] positions;
    private final int capacity;
    private final long[] pausedUntilMillis;
    private final BitSet ended = new BitSet();
    /** The worker that a shared source is sending its burst to. */
    private int target;

    SimulatedSource(
            World world, InputMode feed, List<List<I>> lanes, int[] positions, List<SimulatedWorker<I, O>> workers) {
        this.world = world;
        this.feed = feed;
        this.lanes = lanes;
        this.positions = positions;
        this.workers = workers;
        capacity = 1 + world.random.nextInt(40);
        pausedUntilMillis = new long[workers.size()];
    }

    /** The first lane of this worker that has examples left, or -1. */
    private int laneOf(int worker) {
        for (int lane = worker; lane < lanes.size(); lane += workers.size()) {
            if (positions[lane] < lanes.get(lane).size()) {
                return lane;
            }
        }
        return -1;
    }

    private boolean isExhausted() {
        return IntStream.range(0, workers.size()).allMatch(worker -> laneOf(worker) < 0);
    }

    /** When something can next be sent to this worker, or {@code Long.MAX_VALUE}. */
    long dueMillis(int worker, BooleanSupplier allLearned) {
        if (feed == InputMode.DATASET || ended.get(worker)) {
            return Long.MAX_VALUE;
        }
        if (laneOf(worker) < 0) {
            boolean ends = feed == InputMode.STREAM
                    || (feed == InputMode.SHARED_STREAM ? isExhausted() : allLearned.getAsBoolean());
            return ends ? 0 : Long.MAX_VALUE;
        }
        boolean busyElsewhere = feed == InputMode.SHARED_STREAM && target != worker && laneOf(target) >= 0;
        return busyElsewhere || workers.get(worker).input.size() >= capacity
                ? Long.MAX_VALUE
                : pausedUntilMillis[worker];
    }

    void send(int worker) {
        int lane = laneOf(worker);
        ended.set(worker, lane < 0);
        workers.get(worker)
                .input
                .add(new SimulatedWorker.Arrival<>(
                        lane < 0 ? null : lanes.get(lane).get(positions[lane]++), null));
        target = world.oneIn(30) ? world.random.nextInt(workers.size()) : worker;
        if (feed == InputMode.UNBOUNDED_STREAM && world.oneIn(15)) {
            pausedUntilMillis[worker] = world.nowMillis + world.random.nextInt(400);
        }
    }

    void sendBarrier(int worker, Checkpoint<O> checkpoint) {
        for (int lane = worker; lane < lanes.size(); lane += workers.size()) {
            checkpoint.lanePositions[lane] = positions[lane];
        }
        workers.get(worker).input.add(new SimulatedWorker.Arrival<>(null, checkpoint));
    }
}
