package dev.flinkps.ml.stage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.flink.Models;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.harness.internal.junit.Sampled;
import dev.flinkps.metric.Epoch;
import dev.flinkps.ml.learn.Predictor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.ml.api.Stage;
import org.apache.flink.ml.builder.Pipeline;
import org.apache.flink.ml.builder.PipelineModel;
import org.apache.flink.ml.linalg.SparseVector;
import org.apache.flink.ml.linalg.Vectors;
import org.apache.flink.ml.linalg.typeinfo.DenseVectorTypeInfo;
import org.apache.flink.ml.servable.api.DataFrame;
import org.apache.flink.ml.util.ParamUtils;
import org.apache.flink.ml.util.ReadWriteUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One checklist for every model, in a pipeline that starts from plain columns. */
class StageChecklistIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final int ROWS = 400;
    private static final List<String> COLUMNS = List.of("id", "user", "item", "size", "label");
    private static final AtomicBoolean CRASHED = new AtomicBoolean();

    @TempDir
    Path folder;

    /** The label is a function of the user's number, the item's and the size. */
    record Case(Supplier<SparseEstimator<?, ?>> estimator, ToDoubleFunction<int[]> label, double tolerance) {
        SparseEstimator<?, ?> stage(int epochs) {
            SparseEstimator<?, ?> stage = estimator.get();
            stage.setMaxIter(epochs);
            stage.setUpdateMillis(100);
            return stage;
        }

        Pipeline pipeline(int epochs) {
            return new Pipeline(List.of(hasher(), stage(epochs)));
        }

        List<Row> rows() {
            Random random = new Random(1);
            return IntStream.range(0, ROWS)
                    .mapToObj(id -> {
                        int[] x = {random.nextInt(6), random.nextInt(5), random.nextInt(2) * 2 - 1};
                        return Row.of(id, "user " + x[0], x[1], x[2] * 1e4, label.applyAsDouble(x));
                    })
                    .toList();
        }

        Table table(StreamExecutionEnvironment env, StreamTableEnvironment tables) {
            return tables.fromDataStream(env.fromData(
                    rows(),
                    Types.ROW_NAMED(
                            COLUMNS.toArray(String[]::new),
                            Types.INT,
                            Types.STRING,
                            Types.INT,
                            Types.DOUBLE,
                            Types.DOUBLE)));
        }

        @Override
        public String toString() {
            return estimator.get().getClass().getSimpleName();
        }
    }

    private static FeatureHasher hasher() {
        return new FeatureHasher().setInputCols("user", "item", "size").setCategoricalCols("item");
    }

    static List<Case> cases() {
        return List.of(
                new Case(LogisticRegression::new, x -> x[2] > 0 ? 1 : 0, 0),
                new Case(LinearRegression::new, x -> 100 * x[0] + 300 * x[2], 5),
                new Case(() -> new SoftmaxRegression().setNumClasses(3), x -> x[0] % 3, 0),
                new Case(PassiveAggressiveClassifier::new, x -> x[0] % 2, 0),
                new Case(() -> new FactorizationMachine().setRank(4), x -> (x[0] + x[1]) % 2, 0),
                new Case(
                        () -> new MatrixFactorization().setRank(4).setL2(0.001), x -> 1 + 4 * ((x[0] + x[1]) % 2), 0.2),
                new Case(
                        () -> new FactorizationMachine().setRank(4).setRegression(true),
                        x -> 100 * ((x[0] + x[1]) % 2),
                        25),
                new Case(() -> onColumns(new FieldAwareFactorizationMachine()), x -> (x[0] + x[1]) % 2, 0),
                new Case(() -> onColumns(new DeepFm().setHidden(8)), x -> (x[0] + x[1]) % 2, 0),
                new Case(
                        () -> onColumns(new DeepCrossNetwork().setHidden(8).setRegression(true)),
                        x -> 100 * x[0] + 300 * x[2],
                        60));
    }

    private static SparseEstimator<?, ?> onColumns(SparseEstimator<?, ?> stage) {
        FieldParams<?> fields = (FieldParams<?>) stage;
        fields.setInputCols("user", "item", "size");
        fields.setCategoricalCols("item");
        fields.setRank(4);
        stage.setGlobalBatchSize(32);
        return stage;
    }

    @Test
    void twoTowersLearnFromPairsWithoutALabel() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        Table pairs = tables.fromDataStream(env.fromData(
                IntStream.range(0, ROWS)
                        .mapToObj(i -> Row.of("user " + i % 4, i % 4 * 10))
                        .toList(),
                Types.ROW_NAMED(new String[] {"user", "item"}, Types.STRING, Types.INT)));
        TwoTowerModel fitted = new TwoTower().setGlobalBatchSize(32).fit(pairs);
        fitted.save(folder.toString());
        List<Double> cosines = new ArrayList<>();
        tables.toDataStream(fitted.transform(pairs)[0])
                .executeAndCollect()
                .forEachRemaining(row -> cosines.add(row.getFieldAs("prediction")));

        assertThat(cosines).hasSize(ROWS).allMatch(cosine -> cosine > 0.4);
        assertThat(SparseModel.loadServable(folder.toString()).recommend("user 2", List.of("0", "10", "20", "30"), 1))
                .map(Predictor.Recommendation::item)
                .containsExactly("20");
    }

    private static List<Row> byId(Iterator<Row> rows) {
        List<Row> all = new ArrayList<>();
        rows.forEachRemaining(all::add);
        all.sort(Comparator.comparing(row -> row.<Integer>getFieldAs(0)));
        return all;
    }

    private static void assertLearned(Case model, List<Row> scored) {
        assertThat(scored)
                .hasSize(ROWS)
                .allSatisfy(row -> assertThat(row.<Double>getFieldAs("prediction"))
                        .isCloseTo(row.<Double>getFieldAs("label"), within(model.tolerance)));
    }

    private static Set<String> textOf(Iterator<Row> modelData) {
        List<String> rows = new ArrayList<>();
        modelData.forEachRemaining(row -> rows.add(row.toString()));
        assertThat(rows).isNotEmpty().doesNotHaveDuplicates();
        return new TreeSet<>(rows);
    }

    @ParameterizedTest
    @MethodSource("cases")
    void parametersAreCheckedAndSaved(Case model) throws IOException {
        SparseEstimator<?, ?> stage = model.estimator.get();
        assertThat(stage.getLabelCol()).isEqualTo("label");
        assertThatThrownBy(() -> stage.setL1(-1)).hasMessageContaining("l1");
        assertThatThrownBy(() -> stage.setOptimizer("nope")).hasMessageContaining("optimizer");
        stage.setSeed(1L << 40);
        stage.setL2(0.25);
        stage.setWeightCol("w");
        stage.save(folder.toString());
        Stage<?> loaded = ReadWriteUtils.loadStage(null, folder.toString());
        assertThat(loaded).isInstanceOf(stage.getClass());
        // This compares arrays by their content.
        assertThat(loaded.getParamMap()).containsExactlyInAnyOrderEntriesOf(stage.getParamMap());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void aFittedPipelineALoadedOneGivenDataAndAServableAgree(Case model) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        Table input = model.table(env, tables);
        PipelineModel fitted = model.pipeline(15).fit(input);
        fitted.save(folder.toString());
        List<Row> scored = byId(tables.toDataStream(fitted.transform(input)[0]).executeAndCollect());
        assertLearned(model, scored);

        env = FLINK.environment();
        tables = StreamTableEnvironment.create(env);
        PipelineModel loaded = PipelineModel.load(tables, folder.toString());
        assertThat(byId(tables.toDataStream(loaded.transform(model.table(env, tables))[0])
                        .executeAndCollect()))
                .isEqualTo(scored);

        SparseModel<?> stage = (SparseModel<?>)
                ReadWriteUtils.loadStage(tables, folder.resolve("stages/1").toString());
        SparseModel<?> given = model.estimator.get().newModel.get();
        ParamUtils.updateExistingParams(given, stage.getParamMap());
        given.setModelData(stage.getModelData());
        assertThat(given.getModelData()[0].getResolvedSchema().getColumnNames())
                .containsExactly("version", "name", "id", "weights");
        Table again = new PipelineModel(List.of(hasher(), given)).transform(model.table(env, tables))[0];
        assertThat(byId(tables.toDataStream(again).executeAndCollect())).isEqualTo(scored);

        DataFrame served = PipelineModel.loadServable(folder.toString())
                .transform(new DataFrame(
                        new ArrayList<>(COLUMNS),
                        new ArrayList<>(Collections.nCopies(5, null)),
                        model.rows().stream()
                                .map(row ->
                                        new org.apache.flink.ml.servable.api.Row(new ArrayList<>(IntStream.range(0, 5)
                                                .mapToObj(row::getField)
                                                .toList())))
                                .toList()));
        for (int id = 0; id < ROWS; id++) {
            Row expected = scored.get(id);
            assertThat(IntStream.range(0, expected.getArity())
                            .mapToObj(served.collect().get(id)::get))
                    .containsExactly(IntStream.range(0, expected.getArity())
                            .mapToObj(expected::getField)
                            .toArray());
        }
    }

    /** Fails once, in the first epoch to end after a checkpoint has completed in mid-fit. */
    private static final class Crash implements MapFunction<Epoch, Integer>, CheckpointListener {
        private boolean training;
        private int checkpoints;

        @Override
        public Integer map(Epoch epoch) {
            training = true;
            if (checkpoints > 1 && !CRASHED.getAndSet(true)) {
                throw new IllegalStateException("a planned crash");
            }
            return epoch.number();
        }

        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            checkpoints += training ? 1 : 0;
        }
    }

    private static Set<String> modelData(Case model, int epochs, boolean crash) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment().setParallelism(1);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        SparseModel<?> fitted = model.stage(epochs).fit(hasher().transform(model.table(env, tables)));
        if (crash) {
            fitted.epochs().orElseThrow().map(new Crash());
        }
        return textOf(tables.toDataStream(fitted.getModelData()[0]).executeAndCollect());
    }

    @ParameterizedTest
    @MethodSource("cases")
    @Sampled(oneIn = 3)
    void aCrashInMidFitChangesNoBit(Case model) throws Exception {
        CRASHED.set(false);
        // Where the machine is so fast that the fit ends before two checkpoints, it is made longer.
        for (int epochs = 200; !CRASHED.get(); epochs *= 2) {
            assertThat(modelData(model, epochs, true)).isEqualTo(modelData(model, epochs, false));
        }
    }

    @ParameterizedTest
    @MethodSource("cases")
    @Sampled(oneIn = 3)
    void anUnboundedTableIsLearnedOnline(Case model) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        Table endless = endless(model, env, tables);
        Pipeline pipeline = model.pipeline(0);
        try (CloseableIterator<Row> scored =
                tables.toDataStream(pipeline.fit(endless).transform(endless)[0]).executeAndCollect()) {
            int seen = 0;
            for (int right = 0; right < ROWS; seen++) {
                Row row = scored.next();
                right = Math.abs(row.<Double>getFieldAs("prediction") - row.<Double>getFieldAs("label"))
                                <= model.tolerance
                        ? right + 1
                        : 0;
                assertThat(seen)
                        .as("rows scored without %d right ones in a row", ROWS)
                        .isLessThan(1_000_000);
            }
        }
    }

    @Test
    void aRestoredFitKeepsWhatItHadSettled() throws Exception {
        Case model = cases().get(0);
        StreamExecutionEnvironment env = FLINK.environment();
        CloseableIterator<Row> rows = onlineModelData(model, env);
        JobClient job = env.executeAsync();
        rows.next();
        String savepoint = job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();

        env = FLINK.environment(new Configuration()
                .set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint)
                .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true));
        rows = onlineModelData(model, env);
        job = env.executeAsync();
        assertThat(rows.next().<Long>getFieldAs("version")).isGreaterThan(1);
        String later = job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();
        Map<String, String> settled =
                Models.checkpointProperties(savepoint, "fit-1").orElseThrow();
        assertThat(settled).containsKeys("spec.lr", "spec.first-batch-size");
        assertThat(Models.checkpointProperties(later, "fit-1")).contains(settled);
    }

    private static CloseableIterator<Row> onlineModelData(Case model, StreamExecutionEnvironment env) {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        Table data = model.stage(0)
                .fit(hasher().transform(endless(model, env, tables)))
                .getModelData()[0];
        return tables.toDataStream(data).collectAsync();
    }

    private static Table endless(Case model, StreamExecutionEnvironment env, StreamTableEnvironment tables) {
        List<Row> rows = model.rows();
        TypeInformation<Row> type = Types.ROW_NAMED(
                COLUMNS.toArray(String[]::new), Types.INT, Types.STRING, Types.INT, Types.DOUBLE, Types.DOUBLE);
        return tables.fromDataStream(env.fromSource(
                new Endless<>(index -> rows.get((int) (index % ROWS)), type),
                WatermarkStrategy.noWatermarks(),
                "rows"));
    }

    private static final class Endless<T> extends DataGeneratorSource<T> {
        Endless(GeneratorFunction<Long, T> rows, TypeInformation<T> type) {
            super(rows, Long.MAX_VALUE, RateLimiterStrategy.perSecond(10_000), type);
        }

        @Override
        public Boundedness getBoundedness() {
            return Boundedness.CONTINUOUS_UNBOUNDED;
        }
    }

    @Test
    void flinkMlsOwnVectorTypesWorkAndWeightsAndValidationCount() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        // The first input has two labels, whose weighted mean is 7.5. The second brings the mean of all, where learning
        // starts, to 0.
        // The held-out rows have the first input and the label 0, so they only get worse.
        List<Row> rows = IntStream.range(0, 400)
                .mapToObj(i -> Row.of(
                        i,
                        i % 4 == 3 ? Vectors.dense(0, 1) : Vectors.dense(1, 0),
                        List.of(10.0, 0.0, 0.0, -7.5).get(i % 4),
                        List.of(3, 1, 1, 4).get(i % 4),
                        i % 4 == 2,
                        Vectors.sparse(2, new int[] {0}, new double[] {1})))
                .toList();
        Table input = tables.fromDataStream(env.fromData(
                        rows,
                        Types.ROW(
                                Types.INT,
                                DenseVectorTypeInfo.INSTANCE,
                                Types.DOUBLE,
                                Types.INT,
                                Types.BOOLEAN,
                                TypeInformation.of(SparseVector.class))))
                .as("id", "features", "label", "weight", "held", "sparse");
        LinearRegression patient = new LinearRegression()
                .setWeightCol("weight")
                .setValidationCol("held")
                .setPatience(12)
                .setMaxIter(1_000_000)
                .setGlobalBatchSize(32)
                .setLearningRate(0.1);
        LinearRegressionModel model = patient.fit(input);
        assertThat(byId(model.setFeaturesCol("sparse")
                        .transform(input)[0]
                        .execute()
                        .collect()))
                .hasSize(400)
                .allSatisfy(
                        row -> assertThat(row.<Double>getFieldAs("prediction")).isCloseTo(7.5, within(0.7)));

        // The held-out labels are 0, so the first epoch, which has not yet got near 7.5, is the best.
        assertThat(byId(patient.setKeepBest(true)
                        .fit(input)
                        .setFeaturesCol("sparse")
                        .transform(input)[0]
                        .execute()
                        .collect()))
                .hasSize(400)
                .allSatisfy(
                        row -> assertThat(row.<Double>getFieldAs("prediction")).isBetween(1.0, 6.5));

        assertThatThrownBy(() -> new LinearRegression().setLabelCol("y").fit(input))
                .hasMessageContaining("no column \"y\"");
        assertThatThrownBy(() -> new LinearRegressionModel().transform(input)).hasMessageContaining("has no data");
        model.save(folder.toString());
        assertThatThrownBy(() -> LinearRegressionModel.load(tables, folder.toString()))
                .hasMessageContaining("execute the environment");
    }
}
