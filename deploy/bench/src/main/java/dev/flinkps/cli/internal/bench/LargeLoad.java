package dev.flinkps.cli.internal.bench;

import dev.flinkps.data.Codec;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.kv.KVStore;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Slice;
import dev.flinkps.update.Updates;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * The program behind {@code bench large}: fills a table, times pulls and pushes, and then idles until it is restored.
 *
 * @param restored whether to end instead of idling
 */
record LargeLoad(long rows, List<Double> exponents, int cycles, boolean restored) implements KVProgram<Void> {
    static final String IDLE = "idle";
    private static final int BATCH = 100_000;

    static String rateOf(double exponent) {
        return "keys_per_second_at_" + exponent;
    }

    private ParameterTable table() {
        return ParameterTable.sparse("rows", 1).updatedBy(Updates.ftrl(0.1, 1, 0, 0));
    }

    KVPlan<Void> plan() {
        return KVPlan.of(this, table());
    }

    @Override
    public void run(KVStore<Void> store) throws Exception {
        ParameterTable table = table();
        float[] gradient = new float[BATCH];
        Arrays.fill(gradient, 0.01f);
        // The rarest keys come first, so that the cache ends up with the others.
        long stride = (long) BATCH * store.numWorkers();
        store.rounds((rows + stride - 1) / stride, round -> {
            long end = Math.max(0, rows - round * stride - (long) BATCH * store.rank());
            Slice slice = table.range(Math.max(0, end - BATCH), end);
            store.push(slice, Arrays.copyOf(gradient, slice.size())).await();
        });
        for (double exponent : exponents) {
            cycle(store, draw(exponent, 0, store.rank()), gradient);
            long nanos = cycle(store, draw(exponent, 1, store.rank()), gradient);
            store.record(rateOf(exponent), (double) cycles * BATCH * 1e9 / (double) nanos, 1);
        }
        store.record(IDLE, 0, 1);
        store.barrier();
        store.roundsWhile(ends -> ends == 0, Codec.longs(), 0L, (round, unused) -> {
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
            return restored ? 1L : 0L;
        });
    }

    /** Drawing a key takes longer than serving it, so it is done before the clock starts. */
    private long[][] draw(double exponent, int phase, int worker) {
        SplittableRandom random = new SplittableRandom(Objects.hash(exponent, phase, worker)).split();
        // A restored program skips the rounds that used them.
        return Stream.generate(() -> random.doubles(restored ? 0 : BATCH)
                        .mapToLong(u -> keyAt(u, exponent))
                        .toArray())
                .limit(cycles)
                .toArray(long[][]::new);
    }

    /** Returns the time from barrier to barrier. */
    private long cycle(KVStore<Void> store, long[][] batches, float[] gradient) throws Exception {
        store.barrier();
        long start = System.nanoTime();
        store.rounds(cycles, round -> {
            Slice slice = table().keys(batches[(int) round]);
            store.pull(slice);
            store.push(slice, gradient);
        });
        store.barrier();
        return Math.max(1, System.nanoTime() - start);
    }

    /** The chance of the k-th key falls as k to the power of minus the exponent. */
    private long keyAt(double uniform, double exponent) {
        double rank = exponent == 1
                ? StrictMath.pow((double) rows, uniform)
                : StrictMath.pow(1 + uniform * (StrictMath.pow((double) rows, 1 - exponent) - 1), 1 / (1 - exponent));
        return Math.min(rows, (long) rank) - 1;
    }
}
