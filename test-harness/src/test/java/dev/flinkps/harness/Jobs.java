package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.data.Codec;
import dev.flinkps.data.Dataset;
import dev.flinkps.metric.Epoch;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import dev.flinkps.worker.WorkerContext;
import dev.flinkps.worker.WorkerState;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** Small jobs whose right results are easy to work out. An example is a {@code long}. */
final class Jobs {
    static final ParameterTable COUNTS = ParameterTable.sparse("w", 1);
    static final List<Consistency> MODES =
            List.of(Consistency.synchronous(), Consistency.staleBy(2), Consistency.async());

    private Jobs() {}

    /** Pushes each example, times a scale, to key 7, and emits what it read there. */
    record ToKeySeven(ParameterTable table, float scale) implements Worker<Long, Float> {
        @Override
        public void request(List<Long> batch, Request request) {
            request.pull(table, 7);
        }

        @Override
        public void compute(List<Long> batch, Step<Float> step) {
            step.emit(step.rows(table).value(0, 0));
            batch.forEach(value -> step.rows(table).push(0, 0, value * scale));
        }
    }

    /** Adds 1 to each example's key without pulling, and emits at an epoch's end how many it has seen since the last. */
    static final class Counter implements Worker<Long, Long> {
        private static final long serialVersionUID = 1L;
        private transient WorkerState<Long> seen;

        @Override
        public void open(WorkerContext context) {
            seen = context.state("seen", Codec.longs(), 0L, Long::sum);
        }

        @Override
        public void request(List<Long> batch, Request request) {}

        @Override
        public void compute(List<Long> batch, Step<Long> step) {
            Rows rows = step.rows(COUNTS);
            batch.forEach(key -> rows.push(rows.positionOf(key), 0, 1));
            seen.set(seen.get() + batch.size());
            step.record("key", (double) batch.stream().mapToLong(key -> key).sum(), batch.size());
        }

        @Override
        public void onEpochEnd(Epoch epoch, Consumer<Long> outputs) {
            outputs.accept(seen.get());
            seen.set(0L);
        }
    }

    /** Each push depends on two rows that were read, so any change in what is read or in what order changes the bits. */
    record Mixer(ParameterTable table) implements Worker<Long, Void> {
        @Override
        public void request(List<Long> batch, Request request) {
            batch.forEach(key -> request.pull(table, key, key / 3));
        }

        @Override
        public void compute(List<Long> batch, Step<Void> step) {
            Rows rows = step.rows(table);
            for (int i = 0; i < batch.size(); i++) {
                rows.push(2 * i, 0, rows.value(2 * i, 0) - rows.value(2 * i + 1, 1) + 0.1f);
                rows.push(2 * i + 1, 1, rows.value(2 * i, 0) * 0.3f);
            }
        }
    }

    static TrainingPlan<Long, Float> toKeySeven(ParameterTable table, float scale) {
        return TrainingPlan.of(new ToKeySeven(table, scale), table).withBatchSize(1);
    }

    static TrainingPlan<Long, Long> counting(Consistency consistency) {
        return TrainingPlan.of(new Counter(), COUNTS)
                .withConsistency(consistency)
                .withBatchSize(7);
    }

    static TrainingPlan<Long, Void> mixing(Consistency consistency) {
        ParameterTable table =
                ParameterTable.sparse("w", 2).updatedBy(Updates.adam(0.05)).initializedBy(Initializer.normal(1));
        return TrainingPlan.of(new Mixer(table), table)
                .withConsistency(consistency)
                .withBatchSize(5)
                .withSeed(3);
    }

    static Dataset<Long> values(long[]... parts) {
        return Dataset.of(
                Codec.longs(),
                Arrays.stream(parts)
                        .map(part -> Arrays.stream(part).boxed().toList())
                        .toList());
    }

    static Dataset<Long> ones(int... sizes) {
        return values(Arrays.stream(sizes)
                .mapToObj(size -> LongStream.generate(() -> 1).limit(size).toArray())
                .toArray(long[][]::new));
    }

    /** Parts of these sizes that go round the keys 0 to 99, each starting where the one before ended. */
    static Dataset<Long> keys(int... sizes) {
        AtomicLong next = new AtomicLong();
        return values(Arrays.stream(sizes)
                .mapToObj(size -> LongStream.range(0, size)
                        .map(i -> next.getAndIncrement() % 100)
                        .toArray())
                .toArray(long[][]::new));
    }

    /** Each of the 100 keys was counted so often, and so were the workers' own states. */
    static void assertCounts(Outcome<Long> outcome, int each) {
        assertThat(outcome.rows("w").values())
                .hasSize(100)
                .allSatisfy(row -> assertThat(row).containsExactly(each));
        assertThat(outcome.outputs().stream().mapToLong(seen -> seen).sum()).isEqualTo(100L * each);
        assertThat(outcome.progress().metrics().sum("key")).isEqualTo(4950.0 * each);
    }

    static Stream<Arguments> modesAndFeeds() {
        return MODES.stream().flatMap(mode -> Arrays.stream(Feed.values()).map(feed -> Arguments.of(mode, feed)));
    }
}
