package dev.flinkps.harness.internal.control;

import static java.util.Objects.requireNonNull;

import dev.flinkps.harness.internal.check.Emitted;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** What a test's thread shares with the tasks of its job on a MiniCluster, which find it by id. */
public final class RunControl<I, O> implements AutoCloseable {
    private static final Map<String, RunControl<?, ?>> RUNS = new ConcurrentHashMap<>();
    private static final Duration SLOW_BATCH = Duration.ofMillis(25);

    /** The failure that a {@code Disturbance.crash} injects. */
    static final class InjectedFailure extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** A point in the input, as a fraction of it, which the job should not get far beyond yet. */
    public record Gate(double fraction, CompletableFuture<Void> reached, CompletableFuture<Void> lifted) {
        Gate(double fraction) {
            this(fraction, new CompletableFuture<>(), new CompletableFuture<>());
        }
    }

    public final String id = UUID.randomUUID().toString();
    public final List<List<I>> lanes;
    public final long examples;
    /** All that workers have emitted, also in attempts that failed. Flink carries only the numbers of these. */
    public final List<Emitted<O>> emitted = Collections.synchronizedList(new ArrayList<>());
    /** The numbers that reached the sink, which a restore cuts back. */
    public final List<Integer> delivered = Collections.synchronizedList(new ArrayList<>());

    private final boolean streaming;
    private final AtomicLong computed = new AtomicLong();
    private final AtomicInteger batchesToFailure = new AtomicInteger();
    private volatile CompletableFuture<Void> failed = new CompletableFuture<>();
    private volatile Gate gate = new Gate(1);

    public RunControl(List<List<I>> lanes, long examples, boolean streaming) {
        this.lanes = lanes;
        this.examples = examples;
        this.streaming = streaming;
        RUNS.put(id, this);
    }

    public long computed() {
        return computed.get();
    }

    @SuppressWarnings("unchecked")
    public // Only the tasks of this run know its id.
    static <I, O> RunControl<I, O> of(String id) {
        return (RunControl<I, O>) requireNonNull(RUNS.get(id), "The test that started this job has ended.");
    }

    public Gate gate() {
        return gate;
    }

    public void moveGate(double fraction) {
        Gate old = gate;
        gate = new Gate(fraction);
        old.lifted.complete(null);
    }

    /** Completes when the failure has been thrown. */
    public CompletableFuture<Void> failAfter(int batches) {
        failed = new CompletableFuture<>();
        batchesToFailure.set(batches);
        return failed;
    }

    void onBatch(int size) {
        if (batchesToFailure.getAndUpdate(left -> Math.max(0, left - 1)) == 1) {
            failed.complete(null);
            throw new InjectedFailure();
        }
        Gate current = gate;
        // A stream waits at its source. A worker that waited would see no barrier, so on a dataset it only slows down.
        if (computed.addAndGet(size) >= current.fraction * examples && !streaming && current.fraction < 1) {
            current.reached.complete(null);
            LockSupport.parkNanos(SLOW_BATCH.toNanos());
        }
    }

    int register(Emitted<O> value) {
        synchronized (emitted) {
            emitted.add(Outputs.take(value));
            return emitted.size() - 1;
        }
    }

    @Override
    public void close() {
        RUNS.remove(id);
    }
}
