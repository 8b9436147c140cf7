package dev.flinkps.harness.internal.check;

import dev.flinkps.data.Codec;
import dev.flinkps.data.Codecs;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import dev.flinkps.worker.WorkerContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Runs the user's worker, and counts in two tables of its own. These take the same messages, caches and checkpoints as
 * the user's tables, so the checkers judge what really reached the rows.
 */
public record AuditedWorker<I, O>(Worker<I, O> worker, Codec<I> codec, boolean audits)
        implements Worker<I, Emitted<O>> {
    /** The usual number. It is small so that simulated checkpoints are cheap, and results do not depend on it. */
    public static final int SHARDS = 16;

    /** The rounds that {@link #ROUNDS} tells apart. */
    static final int ROUND_COLUMNS = 8;

    /** How often each example was learned or held out, by a hash of its content. */
    public static final ParameterTable EXAMPLES = ParameterTable.sparse("harness.examples", 2);

    /** The column of {@link #EXAMPLES} whose sum over all rows is the number of examples that were held out. */
    public static final int HELD_OUT = 1;

    /** One row on each shard, in which every batch counts itself in the column of its round. */
    public static final ParameterTable ROUNDS = ParameterTable.sparse("harness.rounds", ROUND_COLUMNS);

    private static final long[] KEY_OF_SHARD = keyOfEachShard();

    private static long[] keyOfEachShard() {
        Sharding sharding = new Sharding(SHARDS, 1);
        return IntStream.range(0, SHARDS)
                .mapToLong(shard -> LongStream.iterate(0, key -> key + 1)
                        .filter(key -> sharding.shardOf(key) == shard)
                        .findFirst()
                        .orElseThrow())
                .toArray();
    }

    public static <I, O> TrainingPlan<I, Emitted<O>> plan(TrainingPlan<I, O> plan, Codec<I> codec, boolean audits) {
        List<ParameterTable> tables = new ArrayList<>(plan.tables());
        tables.addAll(audits ? List.of(EXAMPLES, ROUNDS) : List.of());
        return plan.withWorker(
                new AuditedWorker<>(plan.worker(), codec, audits), tables.toArray(ParameterTable[]::new));
    }

    static <I> long keyOf(Codec<I> codec, I example) {
        long hash = 0;
        for (byte next : Codecs.encode(codec, example)) {
            hash = Long.rotateLeft((hash + next + 1) * 0x9e3779b97f4a7c15L, 29);
        }
        return hash;
    }

    @Override
    public void open(WorkerContext context) {
        worker.open(context);
    }

    @Override
    public void request(List<I> batch, Request request) {
        worker.request(batch, request);
        if (audits) {
            request.pull(ROUNDS, KEY_OF_SHARD);
        }
    }

    @Override
    public void compute(List<I> batch, Step<Emitted<O>> step) {
        worker.compute(batch, new MappedStep<>(step, Emitted.Output::new, (name, sum, count) -> {
            step.record(name, sum, count);
            if (audits && name.equals(Metrics.HELD_OUT) && !step.isClosingPass()) {
                Rows examples = step.rows(EXAMPLES);
                examples.push(examples.positionOf(keyOf(codec, batch.get(0))), HELD_OUT, (float) count);
            }
        }));
        if (audits) {
            audit(batch, step);
        }
    }

    private void audit(List<I> batch, Step<Emitted<O>> step) {
        Rows examples = step.rows(EXAMPLES);
        if (!step.isClosingPass()) {
            batch.forEach(example -> examples.push(examples.positionOf(keyOf(codec, example)), 0, 1));
        }
        Rows rounds = step.rows(ROUNDS);
        float[][] seen = new float[SHARDS][ROUND_COLUMNS];
        for (int shard = 0; shard < SHARDS; shard++) {
            for (int column = 0; column < ROUND_COLUMNS; column++) {
                seen[shard][column] = rounds.value(shard, column);
            }
            rounds.push(shard, (int) (step.round() % ROUND_COLUMNS), 1);
        }
        step.emit(new Emitted.Learned<>(step.round(), seen));
    }

    @Override
    public void onEpochEnd(Epoch epoch, Consumer<Emitted<O>> outputs) {
        worker.onEpochEnd(epoch, output -> outputs.accept(new Emitted.Output<>(output)));
    }

    @Override
    public int arithmetic() {
        return worker.arithmetic();
    }

    @Override
    public void close() throws Exception {
        worker.close();
    }
}
