package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.data.Dataset;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Admission and eviction. */
class LifetimeTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    /** Adds 1 to each example's key, and emits what it read there. */
    record Seen(ParameterTable table, long nanosPerBatch) implements Worker<Long, Float> {
        @Override
        public void request(List<Long> batch, Request request) {
            batch.forEach(key -> request.pull(table, key));
        }

        @Override
        public void compute(List<Long> batch, Step<Float> step) {
            LockSupport.parkNanos(nanosPerBatch);
            for (int i = 0; i < batch.size(); i++) {
                step.emit(step.rows(table).value(i, 0));
                step.rows(table).push(i, 0, 1);
            }
        }
    }

    private static Scenario<Long, Float> seen(ParameterTable table, int batchSize, long[]... keys) {
        return Scenario.of(TrainingPlan.of(new Seen(table, 0), table).withBatchSize(batchSize), Jobs.values(keys))
                .withWorkers(keys.length);
    }

    @SeedTest(seeds = 60)
    void aKeyIsLearnedFromItsThirdSightingThroughAnyFault(long seed) {
        Outcome<Float> outcome = seen(Jobs.COUNTS.admittedAfter(3), 1, new long[] {1, 2, 3, 1, 2, 3, 1, 2, 1, 4, 1})
                .withRandomFaults()
                .start(seed)
                .run();
        assertThat(outcome.rows("w")).containsOnlyKeys(1L, 2L);
        assertThat(outcome.row("w", 1)).containsExactly(3);
        assertThat(outcome.row("w", 2)).containsExactly(1);
    }

    @SeedTest(seeds = 20)
    void sightingsAddUpOverABatchAndOverWorkers(long seed) {
        Outcome<Float> outcome = seen(Jobs.COUNTS.admittedAfter(3), 3, new long[] {1, 1, 2}, new long[] {1, 2, 3})
                .withRandomFaults()
                .start(seed)
                .run();
        assertThat(outcome.rows("w")).containsOnlyKeys(1L);
        assertThat(outcome.row("w", 1)).containsExactly(3);
    }

    /** Key 7 at both ends, key 0 in every other place, and between them keys that never come again. */
    private static long[] everNewKeys(int length) {
        return LongStream.range(0, length)
                .map(i -> i < 3 || i == length - 1 ? 7 : i % 2 == 0 ? 0 : 100 + i)
                .toArray();
    }

    @SeedTest(seeds = 20)
    void idleKeysAreForgottenAndBusyOnesKeptThroughAnyFault(long seed) {
        Outcome<Float> outcome = seen(Jobs.COUNTS.evictedAfter(Duration.ofSeconds(2)), 1, everNewKeys(3000))
                .withRandomFaults()
                .start(seed)
                .run();
        assertThat(outcome.row("w", 0)).containsExactly(1498);
        assertThat(outcome.row("w", 7)).as("starts afresh").containsExactly(1);
        assertThat(outcome.rows("w")).doesNotContainKey(103L).containsKey(3097L).hasSizeLessThan(500);
    }

    @Test
    void aLongPauseDoesNotWipeTheModel() {
        Simulation<Float> run = seen(Jobs.COUNTS.evictedAfter(Duration.ofSeconds(5)), 1, new long[] {1, 2, 3, 4, 5, 6})
                .start(1);
        run.hold(message -> message.kind() == Message.Kind.REPLY && message.round() == 4)
                .runFor(Duration.ofSeconds(1));
        for (int i = 0; i < 100; i++) {
            run.checkpoint().runFor(Duration.ofMillis(400));
        }
        assertThat(run.release().run().rows("w")).hasSize(6);
    }

    @Test
    void aRealRunThatEvictedAndCrashedReplaysToItsBits(@TempDir Path folder) throws Exception {
        ParameterTable table = Jobs.COUNTS.admittedAfter(2).evictedAfter(Duration.ofSeconds(1));
        TrainingPlan<Long, Float> plan = TrainingPlan.of(new Seen(table, 3_000_000), table)
                .withBatchSize(2)
                .withConsistency(Consistency.async());
        long[] keys = LongStream.range(0, 3000)
                .map(i -> i % 3 == 0 ? i % 1000 : 1000 + i / 6)
                .toArray();
        Dataset<Long> data = Jobs.values(keys, keys);
        Outcome<Float> real = FLINK.record(
                Scenario.of(plan, data).withCacheBytes(3000), folder.resolve("trace"), Disturbance.crash());
        assertThat(real.rows("w")).doesNotContainKey(1001L).containsKey(1499L);
        Outcome<Float> replayed = Replay.of(folder.resolve("trace"), plan.withWorker(new Seen(table, 0), table), data)
                .run();
        assertThat(replayed.modelSha256()).isEqualTo(real.modelSha256());
        assertThat(replayed.outputs().stream().sorted())
                .containsExactlyElementsOf(real.outputs().stream().sorted().toList());
    }
}
