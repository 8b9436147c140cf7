package dev.flinkps.cli.internal.bench;

import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.kv.KVStore;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Slice;
import dev.flinkps.update.Updates;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The program behind {@code bench kv}. It branches on the clock, so it could not resume from a checkpoint. */
record KvLoad(List<Case> cases, int keys, boolean hashed, long nanosEach) implements KVProgram<Void> {
    private static final int BUCKETS = 2000;
    private static final double BUCKET_GROWTH = 1.01;
    private static final int BARRIERS = 1000;
    private static final int CALLS_PER_LOOP = 16;
    private static final int KEY_BATCHES = 100;
    /** For each case, the workers' summed histogram of latencies from a microsecond up. */
    private static final ParameterTable LATENCIES = ParameterTable.sparse("latencies", BUCKETS);

    enum Operation {
        PULL,
        PUSH,
        CYCLE,
        BARRIER
    }

    record Case(Operation operation, int batch, int width) implements Serializable {}

    private ParameterTable table(int width) {
        String name = "rows" + width;
        return (hashed ? ParameterTable.sparse(name, width) : ParameterTable.fixed(name, keys, width))
                .updatedBy(Updates.sgd(0.1));
    }

    private long[] keysOf(LongStream rows) {
        return (hashed ? rows.map(row -> new SplittableRandom(row).nextLong()) : rows).toArray();
    }

    private IntStream widths() {
        return cases.stream().mapToInt(Case::width).filter(width -> width > 0).distinct();
    }

    KVPlan<Void> plan() {
        return KVPlan.of(
                this,
                Stream.concat(widths().mapToObj(this::table), Stream.of(LATENCIES))
                        .toArray(ParameterTable[]::new));
    }

    @Override
    public void run(KVStore<Void> store) throws Exception {
        for (int width : widths().toArray()) {
            int chunk = Math.max(1, 100_000 / width);
            for (long from = (long) store.rank() * chunk; from < keys; from += (long) store.numWorkers() * chunk) {
                Slice rows = table(width).keys(keysOf(LongStream.range(from, Math.min(keys, from + chunk))));
                store.init(rows, new float[rows.size()]);
            }
        }
        // The first case also waits out the compiler.
        measure(
                store,
                new Case(Operation.CYCLE, cases.get(0).batch, cases.get(0).width),
                2 * nanosEach,
                new float[BUCKETS]);
        for (int number = 0; number < cases.size(); number++) {
            Case one = cases.get(number);
            measure(store, one, nanosEach / 2, new float[BUCKETS]);
            float[] own = new float[BUCKETS];
            long nanos = measure(store, one, nanosEach, own);
            store.push(LATENCIES.keys(number), own);
            store.barrier();
            if (store.rank() == 0) {
                float[] all = store.pull(LATENCIES.keys(number));
                double calls = IntStream.range(0, BUCKETS)
                        .mapToDouble(bucket -> all[bucket])
                        .sum();
                store.record(one + " rate", calls * 1e9 / (double) nanos, 1);
                store.record(one + " p50", millisAtRank(all, 0.5 * calls), 1);
                store.record(one + " p99", millisAtRank(all, 0.99 * calls), 1);
            }
        }
    }

    /** Returns the time from barrier to barrier, so up to when all workers' pushes are applied. */
    private long measure(KVStore<Void> store, Case one, long nanos, float[] histogram) throws Exception {
        SplittableRandom random = new SplittableRandom(store.rank());
        long[][] batches = Stream.generate(() -> keysOf(random.longs(one.batch, 0, keys)))
                .limit(KEY_BATCHES)
                .toArray(long[][]::new);
        float[] gradient = new float[one.batch * one.width];
        Arrays.fill(gradient, 0.01f);
        ParameterTable table = table(Math.max(1, one.width));
        int[] calls = {0};
        store.barrier();
        long start = System.nanoTime();
        while (one.operation == Operation.BARRIER ? calls[0] < BARRIERS : System.nanoTime() - start < nanos) {
            store.rounds(CALLS_PER_LOOP, round -> {
                long before = System.nanoTime();
                Slice slice = table.keys(batches[calls[0]++ % KEY_BATCHES]);
                switch (one.operation) {
                    case PULL -> store.pull(slice);
                    case PUSH -> store.push(slice, gradient).await();
                    case BARRIER -> store.barrier();
                    case CYCLE -> {
                        store.pull(slice);
                        store.push(slice, gradient);
                    }
                }
                double micros = Math.max(1, (double) (System.nanoTime() - before) / 1e3);
                histogram[(int) Math.min(BUCKETS - 1, Math.log(micros) / Math.log(BUCKET_GROWTH))]++;
            });
        }
        store.barrier();
        return System.nanoTime() - start;
    }

    private static double millisAtRank(float[] histogram, double rank) {
        int bucket = 0;
        for (double seen = histogram[0]; seen < rank; seen += histogram[bucket]) {
            bucket++;
        }
        return Math.pow(BUCKET_GROWTH, bucket + 0.5) / 1e3;
    }
}
