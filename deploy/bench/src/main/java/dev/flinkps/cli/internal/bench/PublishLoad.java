package dev.flinkps.cli.internal.bench;

import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.kv.KVStore;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.Publishing;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Slice;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * The program behind {@code bench publish}. Each worker sends probes to the reader beside it, and learns through a static
 * field what that reader has. It branches on the clock, so it could not resume from a checkpoint.
 *
 * @param changesOnly whether versions after the first carry 1% of the rows, or all
 */
record PublishLoad(int rows, int versions, boolean changesOnly) implements KVProgram<Long> {
    static final int WIDTH = 1024;
    static final int WARM_UP = 5;

    private static final int ROWS_PER_PUSH = 100;
    private static final long PROBE_NANOS = 5_000_000;
    private static final Map<Long, ModelVersion> SEEN = new ConcurrentHashMap<>();
    /** The seconds and the bytes of each version, for the reader that needed most. */
    private static final ParameterTable WORST = ParameterTable.sparse("worst", 2)
            .updatedBy(row -> {
                row.setValue(0, Math.max(row.value(0), row.pushed(0)));
                row.setValue(1, Math.max(row.value(1), row.pushed(1)));
            });

    private ParameterTable table() {
        return ParameterTable.fixed("model", rows, WIDTH);
    }

    KVPlan<Long> plan() {
        return KVPlan.of(this, table(), WORST);
    }

    /** Each version has two barriers: one to start the clocks together, and one to cut it. */
    Publishing publishing() {
        return changesOnly
                ? Publishing.everyEpochs(2)
                : Publishing.everyEpochs(2).withFullEvery(1);
    }

    static long look(long rank, ModelView model) {
        SEEN.put(rank, (ModelVersion) model);
        return rank;
    }

    @Override
    public void run(KVStore<Long> store) throws Exception {
        int warmUp = changesOnly ? 1 : WARM_UP;
        for (int version = 1; version <= warmUp + versions; version++) {
            push(store, version == 1 ? rows : changesOnly ? rows / 100 : 0);
            store.barrier();
            long start = System.nanoTime();
            store.barrier();
            ModelVersion seen = SEEN.get((long) store.rank());
            for (; seen == null || seen.number() < version; seen = SEEN.get((long) store.rank())) {
                store.rounds(1, round -> store.emit((long) store.rank()));
                LockSupport.parkNanos(PROBE_NANOS);
            }
            store.push(WORST.keys(version), (float) ((double) (System.nanoTime() - start) / 1e9), (float)
                    seen.bytesReceived());
        }
        store.barrier();
        if (store.rank() == 0) {
            float[] worst = store.pull(WORST.range(warmUp + 1, warmUp + versions + 1));
            IntStream.range(0, versions).forEach(i -> store.record("seconds " + i, worst[2 * i], 1));
            store.record(
                    "bytes",
                    IntStream.range(0, versions)
                            .mapToDouble(i -> worst[2 * i + 1])
                            .max()
                            .orElseThrow(),
                    1);
        }
    }

    private void push(KVStore<Long> store, int count) {
        SplittableRandom random = new SplittableRandom(store.rank());
        for (int from = store.rank() * ROWS_PER_PUSH; from < count; from += store.numWorkers() * ROWS_PER_PUSH) {
            Slice slice = table().range(from, Math.min(count, from + ROWS_PER_PUSH));
            float[] values = new float[slice.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = random.nextFloat();
            }
            store.push(slice, values);
        }
    }
}
