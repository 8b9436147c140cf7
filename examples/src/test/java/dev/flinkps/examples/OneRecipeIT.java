package dev.flinkps.examples;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.flinkps.cli.Main;
import dev.flinkps.flink.Models;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.harness.internal.junit.Sampled;
import dev.flinkps.metric.Epoch;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.RecordReader;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.job.TrainingJob;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.settings.SpecFile;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.ml.stage.DeepCrossNetwork;
import dev.flinkps.ml.stage.DeepFm;
import dev.flinkps.ml.stage.FactorizationMachine;
import dev.flinkps.ml.stage.FeatureHasher;
import dev.flinkps.ml.stage.FieldAwareFactorizationMachine;
import dev.flinkps.ml.stage.LinearRegression;
import dev.flinkps.ml.stage.LogisticRegression;
import dev.flinkps.ml.stage.MatrixFactorization;
import dev.flinkps.ml.stage.PassiveAggressiveClassifier;
import dev.flinkps.ml.stage.SoftmaxRegression;
import dev.flinkps.ml.stage.SparseEstimator;
import dev.flinkps.ml.stage.TwoTower;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import dev.flinkps.sql.TableRecords;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.ml.builder.Pipeline;
import org.apache.flink.ml.linalg.DenseVector;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every way to describe a job leads to the same model. */
class OneRecipeIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    @TempDir
    Path folder;

    static Stream<String> models() {
        return Stream.of(ModelKind.values()).map(ModelKind::id);
    }

    /** Checkpoints would only take time. With more subtasks, Flink would deal a stage its rows differently in each run. */
    private static StreamExecutionEnvironment environment() {
        StreamExecutionEnvironment env = FLINK.environment();
        env.getCheckpointConfig().disableCheckpointing();
        return env.setParallelism(1);
    }

    @ParameterizedTest
    @MethodSource("models")
    @Sampled(oneIn = 7)
    void flagsAFileAJavaJobAndATableTrainOneModel(String model) throws Exception {
        List<Row> rows = rows(model, 200, 1);
        Path data = Files.write(
                folder.resolve("data.jsonl"),
                rows.stream().map(OneRecipeIT::json).toList());
        run("train --workers 2 --servers 2 --label rating --model " + model + " --data " + data + " --output "
                + at("flags"));

        Path config = Files.writeString(
                folder.resolve("job.yaml"),
                "workers: 2\nservers: 2\nlabel: rating\nmodel: " + model + "\ndata: " + data + "\n");
        run("train --config " + config + " --output " + at("file"));

        Path settled = Files.writeString(folder.resolve("settled.yaml"), run("inspect --config " + at("flags")));
        run("train --config " + settled + " --output " + at("settled"));

        Spec spec = SpecFile.read(config.toString());
        StreamExecutionEnvironment env = environment();
        TrainingJob.on(env, spec.with(OUTPUT, at("java")));
        env.execute();

        env = environment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        TrainingJob.on(
                TableRecords.of(tables, table(env, tables, rows)),
                spec.without(List.of(DATA)).with(OUTPUT, at("table")));
        env.execute();

        for (String way : List.of("file", "settled", "java", "table")) {
            assertThat(Models.open(at(way)).sha256())
                    .as(way)
                    .isEqualTo(Models.open(at("flags")).sha256());
        }
        try (Stream<Path> left = Files.list(folder)) {
            assertThat(left).noneMatch(file -> file.toString().contains(".records-"));
        }
    }

    @ParameterizedTest
    @MethodSource("models")
    @Sampled(oneIn = 7)
    void aStageComesCloseToTheirLoss(String model) throws Exception {
        List<Row> rows = rows(model, 2000, 1);
        List<Row> unseen = rows(model, 2000, 2);
        Path data = Files.write(
                folder.resolve("data.jsonl"),
                rows.stream().map(OneRecipeIT::json).toList());
        StreamExecutionEnvironment env = environment();
        TrainingJob.on(
                env,
                SpecFile.parse("label: rating\nmodel: " + model)
                        .with(DATA, data.toString())
                        .with(OUTPUT, at("java")));
        env.execute();

        Model trained = Models.open(at("java"));
        boolean byEpoch = model.equals("pa") || model.equals("two-tower");
        double expected = byEpoch ? lastLoss(trained.progress().recentEpochs()) : loss(trained, unseen);
        double ofStage = byEpoch ? lastLossOfStage(model, rows) : stageLoss(model, rows, unseen);
        System.out.printf(
                "%s: train has a loss of %.4f, and the stage %+.2f%%%n",
                model, expected, 100 * (ofStage / expected - 1));
        assertThat(ofStage).isCloseTo(expected, withinPercentage(0.5));
    }

    /** Users and items have a bias each, and like each other by their parity. */
    private static List<Row> rows(String model, int count, long seed) {
        Random random = new Random(seed);
        return IntStream.range(0, count)
                .mapToObj(unused -> {
                    int user = random.nextInt(12);
                    int item = random.nextInt(8);
                    double margin = (user - 5.5) / 5 + (item - 3.5) / 4 + ((user + item) % 2 - 0.5);
                    double noisy = margin + 1.5 * random.nextGaussian();
                    double label =
                            switch (model) {
                                case "softmax" -> noisy < -1 ? 0 : noisy < 1 ? 1 : 2;
                                case "two-tower" -> 1;
                                default -> isRegression(model) ? Math.round(100 * noisy) / 100.0 : noisy > 0 ? 1 : 0;
                            };
                    int chosen = model.equals("two-tower") ? (user + item / 3) % 12 : item;
                    return Row.of("u" + user, "i" + chosen, label);
                })
                .toList();
    }

    private static boolean isRegression(String model) {
        return model.endsWith("regression") || model.equals("linear") || model.equals("mf");
    }

    private static String json(Row row) {
        return "{\"user\":\"%s\",\"item\":\"%s\",\"rating\":%s}"
                .formatted(row.getField(0), row.getField(1), row.getField(2));
    }

    /** The log loss or the squared error. */
    private static double loss(Model model, List<Row> rows) throws Exception {
        Predictor predictor = Predictor.of(model.properties());
        RecordReader reader = RecordFormat.ofModel(model.properties()).reader();
        ModelView view = model.view();
        return rows.stream()
                .mapToDouble(row -> {
                    SparseExample example = reader.read(json(row)).orElseThrow();
                    double label = (double) row.getField(2);
                    return predictor.kind().hasLogLoss()
                            ? -Math.log(predictor.probabilities(example, view)[(int) label])
                            : Math.pow(predictor.score(example, view) - label, 2);
                })
                .average()
                .orElseThrow();
    }

    private static double lastLoss(List<Epoch> epochs) {
        return epochs.stream()
                .max(Comparator.comparing(Epoch::number))
                .orElseThrow()
                .metrics()
                .mean(Learner.LOSS);
    }

    /** For the models whose loss does not follow from their predictions. */
    private static double lastLossOfStage(String model, List<Row> rows) throws Exception {
        StreamExecutionEnvironment env = environment();
        Table features = hasher().transform(table(env, StreamTableEnvironment.create(env), rows))[0];
        return lastLoss(stage(model).fit(features).epochs().orElseThrow().executeAndCollect(100));
    }

    private static FeatureHasher hasher() {
        return new FeatureHasher().setInputCols("user", "item");
    }

    private static Table table(StreamExecutionEnvironment env, StreamTableEnvironment tables, List<Row> rows) {
        return tables.fromDataStream(env.fromData(
                rows,
                Types.ROW_NAMED(new String[] {"user", "item", "rating"}, Types.STRING, Types.STRING, Types.DOUBLE)));
    }

    private static SparseEstimator<?, ?> stage(String model) {
        return estimator(model).setLabelCol("rating");
    }

    private static SparseEstimator<?, ?> estimator(String model) {
        boolean numbers = isRegression(model);
        return switch (model.replace("-regression", "")) {
            case "logistic" -> new LogisticRegression();
            case "linear" -> new LinearRegression();
            case "softmax" -> new SoftmaxRegression().setNumClasses(3);
            case "pa" -> new PassiveAggressiveClassifier();
            case "fm" -> new FactorizationMachine().setRegression(numbers);
            case "mf" -> new MatrixFactorization();
            case "ffm" ->
                new FieldAwareFactorizationMachine()
                        .setInputCols("user", "item")
                        .setRegression(numbers);
            case "deepfm" -> new DeepFm().setInputCols("user", "item").setRegression(numbers);
            case "dcn" -> new DeepCrossNetwork().setInputCols("user", "item").setRegression(numbers);
            default -> new TwoTower();
        };
    }

    private static double stageLoss(String model, List<Row> rows, List<Row> unseen) throws Exception {
        StreamExecutionEnvironment env = environment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        Table scored = new Pipeline(List.of(hasher(), stage(model)))
                .fit(table(env, tables, rows))
                .transform(table(env, tables, unseen))[0];
        List<Double> losses = new ArrayList<>();
        tables.toDataStream(scored).executeAndCollect().forEachRemaining(row -> {
            double label = row.getFieldAs("rating");
            double error = row.<Double>getFieldAs("prediction") - label;
            losses.add(
                    row.getFieldNames(true).contains("rawPrediction")
                            ? -Math.log(
                                    row.<DenseVector>getFieldAs("rawPrediction").get((int) label))
                            : error * error);
        });
        assertThat(losses).hasSize(unseen.size());
        return losses.stream().mapToDouble(loss -> loss).average().orElseThrow();
    }

    private String at(String name) {
        return folder.resolve(name).toString();
    }

    private static String run(String arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        assertThat(Main.run(new PrintWriter(out), new PrintWriter(err), arguments.split(" ", -1)))
                .as("%s", err)
                .isZero();
        return out.toString();
    }
}
