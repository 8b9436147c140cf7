package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Scoring;
import dev.flinkps.flink.Training;
import dev.flinkps.publish.Publishing;
import dev.flinkps.publish.Scorer;
import dev.flinkps.table.Initializer;
import dev.flinkps.worker.TrainingPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ScoringOnFlinkTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final Scorer<Long, Float> FIRST_ROW = (input, model) -> model.value("w", 0, 0);
    private static final TrainingPlan<Long, Long> PLAN =
            TrainingPlan.of(new PublishingOnFlinkTest.AllKeys(-1), Jobs.COUNTS).withBatchSize(1);
    private static final AtomicBoolean FAILED = new AtomicBoolean();

    @TempDir
    Path folder;

    /** Each input is its own time. */
    private static DataStream<Long> slowly(StreamExecutionEnvironment env, long inputs) {
        return env.fromSource(
                        new DataGeneratorSource<>(
                                index -> index, inputs, RateLimiterStrategy.perSecond(100), Types.LONG),
                        WatermarkStrategy.<Long>forMonotonousTimestamps().withTimestampAssigner((input, none) -> input),
                        "inputs")
                .setParallelism(1);
    }

    private static Training<Long> train(StreamExecutionEnvironment env, Publishing when) {
        return ParameterServer.on(env, Jobs.ones(3)).publish(when).run(PLAN);
    }

    @Test
    void aFailureAfterTrainingHasEndedBringsTheModelBack() throws Exception {
        FAILED.set(false);
        StreamExecutionEnvironment env = FLINK.environment();
        Scorer<Long, Float> failing = (input, model) -> {
            assertThat(input < 200 || FAILED.getAndSet(true)).isTrue();
            return FIRST_ROW.score(input, model);
        };
        assertThat(train(env, Publishing.everyEpochs(1))
                        .versions()
                        .score("score", slowly(env, 250), failing, Types.FLOAT)
                        .executeAndCollect(1000))
                .hasSize(250)
                .allMatch(score -> score.f1 == 3);
        assertThat(FAILED).isTrue();
    }

    private static final class Lateness extends ProcessFunction<Tuple2<Long, Float>, Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(
                Tuple2<Long, Float> score,
                ProcessFunction<Tuple2<Long, Float>, Long>.Context context,
                Collector<Long> out) {
            assertThat(context.timestamp()).isGreaterThan(context.timerService().currentWatermark());
            out.collect(context.timerService().currentWatermark());
        }
    }

    @Test
    void eventTimePassesThroughAScorerWhileTrainingGoesOn() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        assertThat(ParameterServer.on(slowly(env, Long.MAX_VALUE))
                        .publish(Publishing.everyRounds(30))
                        .run(PLAN)
                        .versions()
                        .score("score", slowly(env, Long.MAX_VALUE), FIRST_ROW, Types.FLOAT)
                        .process(new Lateness())
                        .executeAndCollect(200))
                .anyMatch(watermark -> watermark > 0);
    }

    @Test
    void aJobThatWaitsForAFirstVersionCanBeStoppedAndLosesNoInput() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        Scoring.fromDirectory(folder.toString()).score("score", slowly(env, 300), FIRST_ROW, Types.FLOAT);
        JobClient waiting = env.executeAsync();
        String savepoint = null;
        while (savepoint == null) {
            LockSupport.parkNanos(500_000_000);
            savepoint = waiting.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.NATIVE)
                    .exceptionally(starting -> null)
                    .get();
        }
        train(env, Publishing.everyEpochs(1)).versions().toDirectory(folder.toString(), 1);
        env.execute();
        env = FLINK.environment(new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
        assertThat(Scoring.fromDirectory(folder.toString())
                        .score("score", slowly(env, 300), FIRST_ROW, Types.FLOAT)
                        .executeAndCollect(1000))
                .hasSize(300);
    }

    @Test
    void aKeyThatTheModelLacksIsZeroAlsoWhenPulled() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        assertThat(ParameterServer.on(env.fromSequence(1, 2))
                        .run(FIRST_ROW.pulling(Jobs.COUNTS.initializedBy(Initializer.constant(5))), Types.FLOAT)
                        .outputs()
                        .executeAndCollect(10))
                .containsExactly(0f, 0f);
    }

    @Test
    void aLoopAllowsAnHourToWriteItsRowsUnlessTheJobHasATimeout() {
        StreamExecutionEnvironment plain = FLINK.environment();
        StreamExecutionEnvironment own =
                FLINK.environment(Configuration.fromMap(Map.of("execution.checkpointing.timeout", "10min")));
        List.of(plain, own).forEach(env -> train(env, Publishing.everyEpochs(1)));
        assertThat(List.of(plain, own))
                .map(env -> env.getCheckpointConfig().getCheckpointTimeout())
                .containsExactly(3_600_000L, 600_000L);
    }

    @Test
    void aMisspeltGateLetsNothingPass() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        train(env, Publishing.everyRounds(1).withGate("los", 1)).versions().toDirectory(folder.toString(), 10);
        assertThatThrownBy(env::execute).hasStackTraceContaining("\"los\" has not been recorded");
        assertThatThrownBy(() -> Models.openVersion(folder.toString())).hasMessageContaining("no version that passed");
    }

    @Test
    void aLoopKeepsItsSettingsAndItsSlotSharingGroupWhenItsBuilderMovesOn() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        ParameterServer<Long> builder =
                ParameterServer.on(env, Jobs.ones(3)).slotSharingGroup("own").publish(Publishing.everyEpochs(1));
        Training<Long> training = builder.run(PLAN);
        builder.name("next").servers(5).slotSharingGroup("other");
        training.versions().toDirectory(folder.toString(), 1);
        assertThat(env.getStreamGraph(false).getStreamNodes())
                .allMatch(node -> node.getSlotSharingGroup().equals("own")
                        && node.getOperatorName().contains("flink-ps"));
        env.execute();
        assertThat(FIRST_ROW.score(0L, Models.openVersion(folder.toString()))).isEqualTo(3);
    }
}
