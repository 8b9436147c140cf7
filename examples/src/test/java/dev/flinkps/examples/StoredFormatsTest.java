package dev.flinkps.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.data.Dataset;
import dev.flinkps.flink.ModelRow;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.harness.Replay;
import dev.flinkps.harness.Scenario;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.model.Model;
import dev.flinkps.publish.Publishing;
import dev.flinkps.publish.VersionReader;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.ml.builder.PipelineModel;
import org.apache.flink.ml.servable.api.DataFrame;
import org.apache.flink.ml.servable.api.Row;
import org.apache.flink.ml.servable.types.DataTypes;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Opens a file of each stored format, from each folder under {@code src/test/formats}, and what this checkout writes. A folder
 * that has been released must never change. To add one, run this test with {@code -Dflinkps.formats=NAME}.
 */
class StoredFormatsTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final Path FORMATS = Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats");
    private static final int EPOCHS = 1500;
    private static final ParameterTable COUNTS =
            ParameterTable.sparse("counts", 1).updatedBy(Updates.momentum(1, 0.5));

    @TempDir
    static Path fresh;

    /** With momentum 0.5, n pushes of -1 take a row to 2n - 2 + 2^(1 - n), which also shows whether its slot has lasted. */
    private record Count() implements Worker<Long, Void> {
        @Override
        public void request(List<Long> keys, Request request) {
            keys.forEach(key -> request.pull(COUNTS, key));
        }

        @Override
        public void compute(List<Long> keys, Step<Void> step) {
            IntStream.range(0, keys.size()).forEach(i -> step.rows(COUNTS).push(i, 0, -1));
        }
    }

    private static TrainingPlan<Long, Void> plan(int epochs) {
        return TrainingPlan.of(new Count(), COUNTS).withBatchSize(2).withEpochs(epochs);
    }

    private static Dataset<Long> keys() {
        return Dataset.of(Codec.longs(), List.of(List.of(1L, 2L, 3L), List.of(-4L, 5L, Long.MAX_VALUE)))
                .shuffled(1);
    }

    private static ParameterServer<Long> server(StreamExecutionEnvironment env) {
        return ParameterServer.on(env, keys()).shards(4);
    }

    @BeforeAll
    static void write() throws Exception {
        String name = System.getProperty("flinkps.formats");
        Path folder = name == null
                ? fresh
                : Files.createDirectory(Files.createDirectories(FORMATS).resolve(name));
        StreamExecutionEnvironment env = FLINK.environment();
        server(env)
                .saveTo(folder.resolve("model").toString())
                .publish(Publishing.everyEpochs(1))
                .run(plan(2))
                .versions()
                .toDirectory(folder.resolve("versions").toString(), 10);
        env.execute();
        FLINK.record(Scenario.of(plan(2), keys()), folder.resolve("trace"));
        env = FLINK.environment();
        ChurnPipeline.fitAndSave(
                env, ChurnPipeline.customers(env), folder.resolve("pipeline").toString());
        if (name != null) {
            env = FLINK.environment();
            Training<Void> training = server(env).run(plan(EPOCHS));
            JobClient job = env.executeAsync();
            while (training.progress(job)
                            .exceptionally(starting -> Progress.NONE)
                            .get()
                            .epochs()
                    < 3) {
                Thread.onSpinWait();
            }
            String savepoint = job.stopWithSavepoint(false, fresh.toUri().toString(), SavepointFormatType.CANONICAL)
                    .get();
            FileUtils.copy(
                    new org.apache.flink.core.fs.Path(savepoint),
                    new org.apache.flink.core.fs.Path(
                            folder.resolve("savepoint").toUri()),
                    false);
        }
    }

    static List<Path> stored() throws IOException {
        try (Stream<Path> folders = Files.list(FORMATS)) {
            // A release that has changed only some formats has samples of those alone, with tests of their own.
            return folders.filter(folder -> Model.exists(folder.resolve("model")))
                    .toList();
        }
    }

    static Stream<Path> storedAndFresh() throws IOException {
        return Stream.concat(
                stored().stream(), Stream.of(fresh).filter(folder -> Model.exists(folder.resolve("model"))));
    }

    private static void assertAllRows(Path model, float value) throws IOException {
        Map<Long, Float> rows = new TreeMap<>();
        Model.open(model).forEachRow("counts", (key, values) -> rows.put(key, values[0]));
        assertThat(rows)
                .containsOnlyKeys(1L, 2L, 3L, -4L, 5L, Long.MAX_VALUE)
                .allSatisfy((key, found) -> assertThat(found).isCloseTo(value, within(0.01f)));
    }

    @ParameterizedTest
    @MethodSource("storedAndFresh")
    void aModelAVersionATraceAndAPipelineOpen(Path folder, @TempDir Path output) throws Exception {
        assertAllRows(folder.resolve("model"), 2.5f);
        StreamExecutionEnvironment env = FLINK.environment();
        server(env)
                .warmStartFrom(folder.resolve("model").toString())
                .saveTo(output.toString())
                .run(plan(1));
        env.execute();
        assertAllRows(output, 4.25f);

        assertThat(VersionReader.openVersion(folder.resolve("versions"), 1).value("counts", -4, 0))
                .isEqualTo(1);
        assertThat(VersionReader.openVersion(folder.resolve("versions"), 2).value("counts", -4, 0))
                .isEqualTo(2.5f);
        assertThat(Replay.of(folder.resolve("trace"), plan(2), keys()).run().modelSha256())
                .isEqualTo(Model.open(folder.resolve("model")).sha256());

        DataFrame customers = new DataFrame(
                new ArrayList<>(List.of("plan", "minutes")),
                new ArrayList<>(List.of(DataTypes.STRING, DataTypes.INT)),
                List.of(
                        new Row(new ArrayList<>(List.of("basic", 25))),
                        new Row(new ArrayList<>(List.of("family", 1000)))));
        DataFrame scored = PipelineModel.loadServable(folder.resolve("pipeline").toString())
                .transform(customers);
        assertThat(scored.collect())
                .map(row -> row.get(scored.getIndex("prediction")))
                .containsExactly(1.0, 0.0);
    }

    @ParameterizedTest
    @MethodSource("stored")
    void aSavepointTrainsOnWithOtherServers(Path folder, @TempDir Path output) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment(new Configuration()
                .set(
                        StateRecoveryOptions.SAVEPOINT_PATH,
                        folder.resolve("savepoint").toString()));
        Training<Void> training =
                server(env).servers(3).saveTo(output.toString()).run(plan(EPOCHS));
        assertThat(training.restoredProgress(env.execute().getAllAccumulatorResults())
                        .epochs())
                .isBetween(3, EPOCHS - 1);
        assertAllRows(output, 2 * EPOCHS - 2);
    }

    @ParameterizedTest
    @MethodSource("stored")
    void anyDamagedFileIsNamedOrDoesNotMatter(Path folder, @TempDir Path copy) throws IOException {
        FileUtils.copy(
                new org.apache.flink.core.fs.Path(folder.toUri()),
                new org.apache.flink.core.fs.Path(copy.resolve("formats").toUri()),
                false);
        Path root = copy.resolve("formats");
        List<Path> files;
        try (Stream<Path> all = Files.walk(root)) {
            files = all.filter(Files::isRegularFile)
                    .filter(file -> root.relativize(file).toString().matches("(model|versions|trace).*"))
                    .sorted()
                    .toList();
        }
        Random random = new Random(1);
        for (int attempt = 0; attempt < 400; attempt++) {
            Path file = files.get(random.nextInt(files.size()));
            byte[] whole = Files.readAllBytes(file);
            byte[] damaged =
                    Arrays.copyOf(whole, random.nextInt(4) == 0 ? 1 + random.nextInt(whole.length) : whole.length);
            damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
            Files.write(file, damaged);
            try {
                switch (root.relativize(file).getName(0).toString()) {
                    case "model" -> assertAllRows(root.resolve("model"), 2.5f);
                    case "versions" ->
                        assertThat(VersionReader.openVersion(root.resolve("versions"), 2)
                                        .value("counts", -4, 0))
                                .isEqualTo(2.5f);
                    default ->
                        assertThat(Replay.of(file, plan(2), keys()).run().row("counts", -4))
                                .containsExactly(2.5f);
                }
            } catch (BadInputException e) {
                assertThat(e).hasMessageContaining(root.toString());
            }
            Files.write(file, whole);
        }
    }

    @Test
    void theCodecsThatSavepointsNameKeepTheirNames() {
        assertThat(Stream.of(SparseExample.class, ModelRow.class, ScoredBatch.class, DeadLetter.class)
                        .map(type -> TypeInformation.of(type).toString()))
                .containsExactly(
                        "codec dev.flinkps.ml.data.SparseExample$ExampleCodec",
                        "codec dev.flinkps.flink.ModelRow$RowCodec",
                        "codec dev.flinkps.ml.learn.ScoredBatch$BatchCodec",
                        "codec dev.flinkps.ml.data.DeadLetter$LetterCodec");
        assertThatCode(() -> Class.forName("dev.flinkps.ml.data.Arrival$ArrivalCodec"))
                .doesNotThrowAnyException();
    }
}
