package dev.flinkps.cli.internal.bench;

import dev.flinkps.cli.internal.flink.FlinkCommand;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.kv.KVStore;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Slice;
import dev.flinkps.worker.Consistency;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;

@Command(name = "traffic", description = "Count the value bytes that half precision, 2-bit pushes and hot rows save.")
final class TrafficBench extends FlinkCommand {
    private static final int ROUNDS = 100;
    private static final int KEYS = 1_000_000;
    private static final int BATCH = 10_000;
    private static final int HOT_ROWS = 100_000;
    private static final ParameterTable TENSOR = ParameterTable.dense("tensor", 1000, 1000);
    private static final ParameterTable ROWS = ParameterTable.sparse("rows", 16);

    @Override
    public Integer call() throws Exception {
        flink().check();
        KVPlan<Void> dense = KVPlan.of(new DensePushes(), TENSOR);
        double exact = bytes(dense, KVStore.PUSHED_BYTES);
        report.put("dense_push_bytes", Math.round(exact))
                .put("half_precision_cut", exact / bytes(dense.withHalfPrecision(TENSOR), KVStore.PUSHED_BYTES))
                .put("two_bit_cut", exact / bytes(dense.withTwoBitPushes(TENSOR, 0.5f), KVStore.PUSHED_BYTES));
        KVPlan<Void> sparse = KVPlan.of(new HeavyTailedPulls(), ROWS);
        double uncached = bytes(sparse, KVStore.PULLED_BYTES);
        report.put("sparse_pull_bytes", Math.round(uncached));
        for (int bound : new int[] {2, 8, 32}) {
            report.put(
                    "hot_rows_cut_ssp_" + bound,
                    uncached
                            / bytes(
                                    sparse.withConsistency(Consistency.staleBy(bound))
                                            .withHotRows(ROWS, HOT_ROWS),
                                    KVStore.PULLED_BYTES));
        }
        report.print(terminal.out());
        return 0;
    }

    private double bytes(KVPlan<Void> plan, String metric) throws Exception {
        return flink().run(plan, "flink-ps bench traffic", UnaryOperator.identity())
                .metrics()
                .sum(metric);
    }

    private record DensePushes() implements KVProgram<Void> {
        @Override
        public void run(KVStore<Void> store) throws Exception {
            SplittableRandom random = new SplittableRandom(store.rank());
            float[] gradient = new float[TENSOR.all().size()];
            for (int i = 0; i < gradient.length; i++) {
                gradient[i] = (float) (0.2 * random.nextGaussian());
            }
            store.rounds(ROUNDS, round -> store.push(TENSOR.all(), gradient));
        }
    }

    /** The chance of key k falls as 1/k. */
    private record HeavyTailedPulls() implements KVProgram<Void> {
        @Override
        public void run(KVStore<Void> store) throws Exception {
            store.rounds(ROUNDS, round -> {
                SplittableRandom random = new SplittableRandom(round * store.numWorkers() + store.rank());
                Slice keys = ROWS.keys(random.doubles(BATCH)
                        .mapToLong(u -> (long) Math.pow(KEYS, u))
                        .toArray());
                store.push(keys, store.pull(keys));
            });
        }
    }
}
