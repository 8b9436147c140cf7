package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Traces;
import dev.flinkps.model.Model;
import dev.flinkps.publish.Publishing;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays from the examples that a stream's trace holds. */
class StreamReplayTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final int EXAMPLES = 6000;
    private static final AtomicInteger CRASHES = new AtomicInteger();

    @TempDir
    Path folder;

    private Path trace() {
        return folder.resolve("trace");
    }

    /** Draws keys that no second reading would give, and crashes after a checkpoint whenever it has drawn 1,500 of them. */
    private static final class Unrepeatable implements MapFunction<Long, Long>, CheckpointListener {
        private static final long serialVersionUID = 1L;
        private int drawn;

        @Override
        public Long map(Long index) {
            drawn++;
            return ThreadLocalRandom.current().nextLong(300);
        }

        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            if (drawn >= 1500 && CRASHES.getAndIncrement() < 2) {
                throw new IllegalStateException("a planned crash");
            }
        }
    }

    private ParameterServer<Long> recorded() {
        CRASHES.set(0);
        DataStream<Long> keys = FLINK.environment()
                .fromSource(
                        new DataGeneratorSource<>(
                                index -> index, EXAMPLES, RateLimiterStrategy.perCheckpoint(1000), Types.LONG),
                        WatermarkStrategy.noWatermarks(),
                        "indices")
                .setParallelism(1)
                .map(new Unrepeatable())
                .setParallelism(1);
        return ParameterServer.on(keys)
                .workers(3)
                .servers(2)
                .shards(8)
                .recordTo(trace())
                .saveTo(folder.resolve("model").toString());
    }

    private Model train(UnaryOperator<ParameterServer<Long>> settings, TrainingPlan<Long, ?> plan) throws Exception {
        settings.apply(recorded()).run(plan).outputs().getExecutionEnvironment().execute();
        assertThat(CRASHES).hasPositiveValue();
        Model model = Model.open(folder.resolve("model"));
        assertThat(model.progress().examples()).isEqualTo(EXAMPLES);
        return model;
    }

    @ParameterizedTest
    @ValueSource(strings = {"bsp", "async"})
    void aStreamThatCannotBeReadAgainReplaysToItsBitsThroughCrashes(String mode) throws Exception {
        TrainingPlan<Long, Void> plan = Jobs.mixing(Consistency.parse(mode)).withRoundsPerEpoch(100);
        Model model = train(server -> server, plan);
        List<List<Long>> batches = new ArrayList<>();

        Outcome<Void> replayed = Replay.ofStream(trace(), plan, Types.LONG)
                .watchWithExamples("w", 200, (update, examples) -> batches.add(examples))
                .run();

        assertThat(replayed.modelSha256()).isEqualTo(model.sha256());
        assertThat(replayed.progress().recentEpochs())
                .isEqualTo(model.progress().recentEpochs());
        assertThat(Traces.isFull(trace())).isFalse();
        assertThat(batches).isNotEmpty().allMatch(examples -> examples.contains(200L));
        assertThatThrownBy(Replay.ofStream(trace(), Jobs.counting(Consistency.parse(mode)), Types.LONG)::run)
                .hasMessageContaining("was recorded with seed 3");
    }

    /** Versions are cut all the time, so some pushes wait for cuts. */
    @Test
    void anAsyncRunThatPublishesReplaysToItsBits() throws Exception {
        TrainingPlan<Long, Void> plan = Jobs.mixing(Consistency.async());
        Model model = train(server -> server.publish(Publishing.every(Duration.ofMillis(10))), plan);

        assertThat(Replay.ofStream(trace(), plan, Types.LONG).run().modelSha256())
                .isEqualTo(model.sha256());
    }

    @Test
    void aTraceEndsAtItsLimitWhileTrainingGoesOnAndNoCutGivesATornModel() throws Exception {
        TrainingPlan<Long, Long> plan = Jobs.counting(Consistency.synchronous());
        train(server -> server.recordLimit(MemorySize.parse("64kb")), plan);
        byte[] whole = Files.readAllBytes(trace());

        assertThat(Traces.isFull(trace())).isTrue();
        assertThat(whole.length).isBetween(63 << 10, 64 << 10);
        assertThatThrownBy(Replay.ofStream(trace(), plan, Types.LONG)::run)
                .hasMessageContaining("reached its size limit");
        String afterTen =
                Replay.ofStream(trace(), plan, Types.LONG).stopAtRound(10).run().modelSha256();
        for (int length = 8000; length > 0; length -= 199) {
            Files.write(trace(), Arrays.copyOf(whole, length));
            try {
                assertThat(Replay.ofStream(trace(), plan, Types.LONG)
                                .stopAtRound(10)
                                .run()
                                .modelSha256())
                        .isEqualTo(afterTen);
            } catch (BadInputException refused) {
                assertThat(refused).hasMessageMatching(".*(truncated|not a flink-ps trace).*");
            }
        }
    }

    private record Lengths(ParameterTable table) implements Worker<byte[], Void> {
        @Override
        public void request(List<byte[]> batch, Request request) {
            request.pull(table, 7);
        }

        @Override
        public void compute(List<byte[]> batch, Step<Void> step) {
            batch.forEach(bytes -> step.rows(table).push(0, 0, bytes.length));
        }
    }

    @Test
    void aBatchMayBeLargerThanAFrameAndAnotherTypeIsRefused() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        env.setParallelism(1);
        TrainingPlan<byte[], Void> plan =
                TrainingPlan.of(new Lengths(Jobs.COUNTS), Jobs.COUNTS).withBatchSize(20);
        ParameterServer.on(env.fromSequence(1, 20).map(index -> new byte[1 << 20]))
                .recordTo(trace())
                .run(plan);
        env.execute();

        assertThat(Replay.ofStream(trace(), plan, TypeInformation.of(byte[].class))
                        .run()
                        .row("w", 7))
                .containsExactly(20 << 20);
        assertThatThrownBy(Replay.ofStream(trace(), Jobs.toKeySeven(Jobs.COUNTS, 1), Types.LONG)::run)
                .hasMessageContaining(trace() + " holds examples of a type");
    }
}
