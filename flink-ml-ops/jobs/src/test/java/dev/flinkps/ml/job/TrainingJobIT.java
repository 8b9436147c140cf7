package dev.flinkps.ml.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.Models;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.metric.Epoch;
import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.ml.settings.SpecFile;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Spec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class TrainingJobIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final AtomicLong SEEN_BY_OTHERS = new AtomicLong();

    @TempDir
    Path folder;

    private static String record(long number) {
        return "{\"city\":\"c" + number % 2 + "\",\n\"label\":" + number % 2 + "}";
    }

    /** Its second record is broken. */
    private static final class Endless extends DataGeneratorSource<String> {
        Endless(double perSecond) {
            super(
                    number -> number == 1 ? "{broken" : record(number),
                    Long.MAX_VALUE,
                    RateLimiterStrategy.perSecond(perSecond),
                    Types.STRING);
        }

        @Override
        public Boundedness getBoundedness() {
            return Boundedness.CONTINUOUS_UNBOUNDED;
        }
    }

    private static DataStream<String> endless(StreamExecutionEnvironment env, double perSecond) {
        return env.fromSource(new Endless(perSecond), WatermarkStrategy.noWatermarks(), "records")
                .uid("records")
                .setParallelism(1);
    }

    private static DataStream<String> bounded(StreamExecutionEnvironment env) {
        return env.fromSequence(0, 999)
                .setParallelism(1)
                .map(TrainingJobIT::record)
                .setParallelism(1);
    }

    private static StreamExecutionEnvironment restored(String savepoint) {
        return FLINK.environment(new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
    }

    private String stop(JobClient job) throws Exception {
        return job.stopWithSavepoint(
                        false, folder.resolve("savepoints").toUri().toString(), SavepointFormatType.CANONICAL)
                .get();
    }

    private long collectedFiles() throws Exception {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().contains(".records-")).count();
        }
    }

    @Test
    void anUnboundedStreamIsSampledAloneAndARestoreKeepsWhatWasSettled() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        DataStream<String> records = endless(env, 10_000);
        records.map(record -> SEEN_BY_OTHERS.incrementAndGet());
        TrainingJob first = TrainingJob.on(records, Spec.EMPTY);
        assertThat(SEEN_BY_OTHERS).hasValue(0);
        assertThat(first.spec().get(ColumnSettings.SCHEMA)).contains("city");

        CloseableIterator<String> letters =
                first.deadLetters().map(DeadLetter::record).collectAsync();
        CloseableIterator<Integer> scores =
                first.scores().map(ScoredBatch::size).collectAsync();
        JobClient job = env.executeAsync();
        assertThat(letters.next()).isEqualTo("{broken");
        assertThat(scores.next()).isPositive();
        String savepoint = stop(job);

        // A sample of these records would have no columns.
        DataStream<String> others = endless(restored(savepoint), 10_000).map(record -> "{}");
        assertThat(TrainingJob.on(others, Spec.EMPTY).spec()).isEqualTo(first.spec());
    }

    @Test
    void aSlowStreamIsSettledOnWhatHasArrived() throws Exception {
        assertThat(TrainingJob.on(endless(FLINK.environment(), 10), Spec.EMPTY)
                        .spec()
                        .get(ColumnSettings.SCHEMA))
                .contains("city");
    }

    @Test
    void aBoundedStreamGoesOnFromItsFileWhichIsDeletedInTheEnd() throws Exception {
        String output = folder.resolve("model").toString();
        Spec spec = SpecFile.parse("epochs: 150\nbatch-size: 50\noutput: " + output);
        StreamExecutionEnvironment env = FLINK.environment();
        CloseableIterator<Integer> epochs = TrainingJob.on(bounded(env), spec)
                .training()
                .epochs()
                .map(Epoch::number)
                .collectAsync();
        JobClient job = env.executeAsync();
        epochs.next();
        String savepoint = stop(job);
        assertThat(Models.exists(output)).isFalse();
        assertThat(collectedFiles()).isOne();

        Configuration config = new Configuration()
                .set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint)
                .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
        env = FLINK.environment(config);
        TrainingJob.on(bounded(env), spec);
        env.execute();
        assertThat(Models.open(output).progress().examples()).isEqualTo(150_000);
        assertThat(collectedFiles()).isZero();
    }

    @Test
    void badInputIsRefusedAndLeavesNoFile() throws Exception {
        Spec spec = SpecFile.parse("output: " + folder.resolve("model"));
        assertThatThrownBy(() -> TrainingJob.on(bounded(FLINK.environment()), Spec.EMPTY))
                .hasMessageContaining("needs `output`");
        assertThatThrownBy(() -> TrainingJob.on(
                        FLINK.environment().fromData(record(0), "{broken"), spec.with(ColumnSettings.LABEL, "clicked")))
                .isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> TrainingJob.on(
                        FLINK.environment().fromData("x").map(text -> "" + Integer.parseInt(text)), spec))
                .hasMessageContaining("For input string: \"x\"");
        assertThat(collectedFiles()).isZero();
    }
}
