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
import java.util.concurrent.locks.LockSupport;

/** The program behind {@code bench pause}: changes each row once, and then pulls a few rows for ever, watching the time between answers. */
record PauseLoad(long rows) implements KVProgram<Void> {
    private static final int BATCH = 100_000;
    /** Enough to reach every server. */
    private static final int PULLED = 1000;

    private static final Duration REST = Duration.ofMillis(2);

    /** The metric whose sum is a worker's longest time between two answers, in seconds, and whose count is that of its answers. */
    static String pauseOf(int worker) {
        return "pause_" + worker;
    }

    private static ParameterTable table() {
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
        long stride = (long) BATCH * store.numWorkers();
        store.rounds((rows + stride - 1) / stride, round -> {
            long first = Math.min(rows, round * stride + (long) BATCH * store.rank());
            Slice slice = table.range(first, Math.min(rows, first + BATCH));
            store.push(slice, Arrays.copyOf(gradient, slice.size())).await();
        });
        store.barrier();
        Slice pulled = table.range(0, Math.min(rows, PULLED));
        store.pull(pulled);
        long[] lastAnswer = {System.nanoTime()};
        store.roundsWhile(longest -> true, Codec.longs(), 0L, (round, longest) -> {
            LockSupport.parkNanos(REST.toNanos());
            store.pull(pulled);
            long now = System.nanoTime();
            long excess = Math.max(0, now - lastAnswer[0] - longest);
            lastAnswer[0] = now;
            store.record(pauseOf(store.rank()), (double) excess / 1e9, 1);
            return longest + excess;
        });
    }
}
