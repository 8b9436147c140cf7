package dev.flinkps.jmh;

import dev.flinkps.internal.hash.KeyHash;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.store.CacheBudget;
import dev.flinkps.internal.store.MemoryRowStore;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.internal.worker.Batch;
import dev.flinkps.internal.worker.Passes;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.TrainingPlan;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The loops of one round of logistic regression. An operation is one key, so allocation should be no more than a message's columns. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(HotLoops.KEYS)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(
        value = 1,
        jvmArgs = {"-XX:+UseParallelGC", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseTransparentHugePages"})
public class HotLoops {
    static final int KEYS = 1 << 17;
    private static final int ROWS = 1 << 20;
    private static final int FEATURES = 32;
    private static final int WIDE = 1024;

    private final SplittableRandom random = new SplittableRandom(1);
    private final Sharding sharding = new Sharding(128, 1);
    private final TrainingPlan<SparseExample, ScoredBatch> plan =
            Learner.of(ModelKind.LOGISTIC).withScaling(false).withDamping(0).plan();
    private final Batch<SparseExample> batch = new Batch<>(plan, 0, sharding);
    private final List<SparseExample> indexed = examples(key -> key);
    private final List<SparseExample> hashed = examples(KeyHash::mix);
    private final long[] keys =
            random.longs(0, ROWS).distinct().limit(KEYS).sorted().toArray();
    private final int[] hints = new int[KEYS];
    private final RowBatch push = new RowBatch(keys, new float[KEYS]);
    private final RowBatch widePush =
            new RowBatch(LongStream.range(0, KEYS / WIDE).toArray(), new float[KEYS]);
    private final TableShard narrow = shardOf(plan.tables().get(0));
    private final TableShard wide = shardOf(ParameterTable.sparse("wide", WIDE).updatedBy(Updates.sgd(0.1)));
    private final WireWriter wire = new WireWriter();

    public HotLoops() {
        narrow.read(LongStream.range(0, ROWS).toArray(), new int[ROWS]);
        narrow.read(keys, hints);
        batch.request(plan.worker(), indexed, 0);
    }

    private TableShard shardOf(ParameterTable table) {
        return new TableShard(table, 0, new MemoryRowStore(), sharding, 0, new CacheBudget(1 << 28));
    }

    private List<SparseExample> examples(LongUnaryOperator keyOfIndex) {
        float[] ones = new float[FEATURES];
        Arrays.fill(ones, 1);
        return Stream.generate(() -> new SparseExample(
                        random.nextInt(2),
                        random.doubles(FEATURES)
                                .mapToLong(u -> keyOfIndex.applyAsLong((long) Math.pow(ROWS, u)))
                                .toArray(),
                        ones))
                .limit(KEYS / FEATURES)
                .toList();
    }

    @Benchmark
    public void mergeAndRouteIndices() {
        batch.request(plan.worker(), indexed, 0);
    }

    @Benchmark
    public void mergeAndRouteHashes() {
        batch.request(plan.worker(), hashed, 0);
    }

    @Benchmark
    public void compute() {
        batch.compute(plan.worker(), new Passes(plan, true), scores -> {}, (name, sum, count) -> {});
    }

    @Benchmark
    public int serialize() {
        push.write(wire.clear());
        return wire.size();
    }

    @Benchmark
    public float[] lookUp() {
        return narrow.read(keys, hints);
    }

    @Benchmark
    public void update() {
        narrow.apply(List.of(new TableShard.Pushed(push, hints)), 0);
    }

    /** Here an operation is one float. */
    @Benchmark
    public void updateWideRows() {
        wide.apply(List.of(new TableShard.Pushed(widePush)), 0);
    }
}
