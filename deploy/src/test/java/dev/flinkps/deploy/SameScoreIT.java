package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.cli.Shop;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import dev.flinkps.table.Keys;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every way of scoring gives what {@code predict} gives, for every kind of model. */
class SameScoreIT {
    private static final int RECORDS = 12;
    private static final String BY_THE_FORMATS =
            Processes.ROOT.resolve("deploy/src/test/python/by_the_formats.py").toString();

    @TempDir
    static Path folder;

    private static final List<String> JSON = IntStream.range(0, RECORDS)
            .mapToObj(i -> "{\"user\": \"u" + i + "\", \"item\": " + (100 + i) + ", \"tags\": \"t" + i % 2
                    + (i == 5 ? "||s" : "|s") + i % 4 + "\", \"price\": " + (i == 3 ? null : i * 7 - 6.5) + "}")
            .toList();

    private static final Map<ModelKind, List<Double>> PREDICTED = new EnumMap<>(ModelKind.class);

    private static Path modelOf(ModelKind kind) {
        return folder.resolve(kind.id());
    }

    @BeforeAll
    static void train() throws IOException {
        Files.write(folder.resolve("asked.jsonl"), JSON);
        for (ModelKind kind : ModelKind.values()) {
            Run.jsonOf("train --epochs 3 --batch-size 16 --model " + kind.id() + Shop.options(kind)
                    + (kind.recommends() ? "" : " --cross user:tags") + " --data " + Shop.log(folder, kind)
                    + " --output " + modelOf(kind));
            PREDICTED.put(kind, numbers(ask("predict", kind)));
            assertThat(PREDICTED.get(kind)).hasSize(RECORDS);
            assertThat(Set.copyOf(PREDICTED.get(kind))).as(kind.id()).hasSizeGreaterThan(1);
        }
    }

    private static String ask(String command, ModelKind kind) {
        Run run = Run.of(command + " --data", folder.resolve("asked.jsonl"), "--model-dir", modelOf(kind));
        assertThat(run.code()).as(run.err()).isZero();
        return run.out();
    }

    private static List<Double> numbers(String lines) {
        return lines.lines().map(Double::valueOf).toList();
    }

    @ParameterizedTest
    @EnumSource
    void overHttpAndInJava(ModelKind kind) throws Exception {
        RecordScorer scorer = RecordScorer.open(modelOf(kind));
        Model saved = Model.open(modelOf(kind));
        RecordScorer mapped = RecordScorer.of(saved.properties(), saved.mappedView());
        List<String> explained = ask("explain --json", kind).lines().toList();
        try (Served served = Served.of(LiveModel.at(modelOf(kind).toString()))) {
            JsonNode predictions = served.ask("predict", JSON).json().get("predictions");
            JsonNode explanations = served.ask("explain", JSON).json().get("explanations");
            for (int i = 0; i < RECORDS; i++) {
                double expected = PREDICTED.get(kind).get(i);
                assertThat(predictions.get(i).asDouble()).isEqualTo(expected);
                assertThat(scorer.score(JSON.get(i)))
                        .isEqualTo((float) expected)
                        .isEqualTo(mapped.score(JSON.get(i)));
                assertThat(explanations.get(i).get("contributions"))
                        .isEqualTo(new ObjectMapper().readTree(explained.get(i)).get("contributions"));
                assertAddsUp(kind, scorer.explain(JSON.get(i)).margin(), expected);
            }
            if (kind.recommends()) {
                assertThat(served.post("recommend", "{\"instances\": [\"u99\"], \"top\": 3}")
                                .json()
                                .at("/predictions/0")
                                .findValuesAsText("item"))
                        .hasSize(3)
                        .isEqualTo(Run.of("recommend --user u99 --top 3 --model-dir", modelOf(kind))
                                .out()
                                .lines()
                                .map(line -> line.split("\t", -1)[1])
                                .toList());
            }
        }
    }

    private static void assertAddsUp(ModelKind kind, double margin, double predicted) {
        if (kind != ModelKind.SOFTMAX) {
            double fromMargin = kind == ModelKind.PA
                    ? margin > 0 ? 1 : 0
                    : kind.isBinary()
                            ? 1 / (1 + Math.exp(-margin))
                            : kind == ModelKind.MF ? Math.max(0, Math.min(2, margin)) : margin;
            assertThat(fromMargin).isCloseTo(predicted, within(1e-6));
        }
    }

    @Test
    void inPythonThatFollowsTheFormats() throws Exception {
        List<ModelKind> kinds = Stream.of(ModelKind.values())
                .filter(kind -> kind == ModelKind.LOGISTIC
                        || kind.body() == ModelKind.FM.body()
                        || (kind.hasFields() && !kind.recommends()))
                .toList();
        List<Double> scores = numbers(new Processes(folder)
                .run(Stream.concat(
                                Stream.of(Processes.python(), BY_THE_FORMATS, "asked.jsonl"),
                                kinds.stream().map(ModelKind::id))
                        .toList()));
        assertThat(scores)
                .hasSize(kinds.size() * RECORDS)
                .zipSatisfy(
                        kinds.stream()
                                .flatMap(kind -> PREDICTED.get(kind).stream())
                                .toList(),
                        (score, expected) -> assertThat(score).isCloseTo(expected, within(1e-6)));
    }

    @Test
    void numPyReadsWeightsFlagsCodesAndPaddingAsPredictDoes() throws Exception {
        Path sample = Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4/cell-meanings")
                .toAbsolutePath();
        Path model = sample.resolve("model");
        Path asked = sample.resolve("asked.jsonl");
        assertThat(numbers(new Processes(folder)
                        .run(List.of(Processes.python(), BY_THE_FORMATS, asked.toString(), model.toString()))))
                .hasSize(5)
                .zipSatisfy(
                        numbers(Run.of("predict --model-dir", model, "--data", asked)
                                .out()),
                        (score, expected) -> assertThat(score).isCloseTo(expected, within(1e-6)));
    }

    private static String statementsFor(ModelKind kind, boolean hasModels, List<String> selects) {
        String columns = kind == ModelKind.MF ? "`user`, item" : "`user`, item, tags, price";
        selects.add("SELECT 'function', '%s', item, ps_predict('%s', %s) FROM asked"
                .formatted(kind.id(), modelOf(kind), columns.replaceAll("`?(\\w+)`?", "'$1', $0")));
        if (!hasModels) {
            return "";
        }
        selects.add("SELECT 'model', '%s', item, score FROM ML_PREDICT(TABLE asked, MODEL m_%s, DESCRIPTOR(%s))"
                .formatted(kind.id(), kind, columns));
        // The models have the same columns, and the table has an INT for their BIGINT.
        return "CREATE TEMPORARY MODEL m_%s INPUT (`user` STRING, item BIGINT%s) OUTPUT (score DOUBLE) WITH ('provider' = 'flink-ps', 'path' = '%s');\n"
                .formatted(kind, kind == ModelKind.MF ? "" : ", tags STRING, price DOUBLE", modelOf(kind));
    }

    @ParameterizedTest
    @MethodSource("dev.flinkps.deploy.StockFlink#distributions")
    void inTheSqlClientOfStockFlink(String home, @TempDir Path own) throws Exception {
        boolean hasModels = !home.contains("flink-1.");
        List<String> selects = new ArrayList<>(
                List.of(
                        "SELECT 'row', 'fm', item, CAST(r.factors[2] AS DOUBLE) FROM timed JOIN embeddings FOR SYSTEM_TIME AS OF timed.t AS r ON r.name = 'item=' || CAST(item AS STRING)"));
        String models = Stream.of(ModelKind.values())
                .map(kind -> statementsFor(kind, hasModels, selects))
                .collect(Collectors.joining());
        Path script = Files.writeString(own.resolve("script.sql"), """
                SET 'execution.target' = 'local';
                SET 'table.dml-sync' = 'true';
                CREATE TEMPORARY FUNCTION ps_predict AS 'dev.flinkps.sql.Predict';
                CREATE TABLE asked (`user` STRING, item INT, tags STRING, price DOUBLE) WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '%s');
                CREATE VIEW timed AS SELECT item, PROCTIME() AS t FROM asked;
                CREATE TABLE embeddings (name STRING, factors ARRAY<FLOAT>) WITH ('connector' = 'flink-ps', 'path' = '%s');
                CREATE TABLE scores (way STRING, kind STRING, item INT, score DOUBLE) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s');
                %sINSERT INTO scores %s;
                """.formatted(
                        folder.resolve("asked.jsonl"),
                        modelOf(ModelKind.FM),
                        own.resolve("scores"),
                        models,
                        String.join("\nUNION ALL ", selects)));
        String said;
        try (StockFlink flink = new StockFlink(home, own, Map.of())) {
            flink.addToLib(Processes.ROOT.resolve(
                    "flink-ml-ops/sql/target/flink-ps-sql" + (hasModels ? ".jar" : "-1.20.jar")));
            said = new Processes(own)
                    .run(flink.script("sql-client.sh  -hist " + own.resolve("history") + " -f " + script));
        }
        assertThat(said).doesNotContain("[ERROR]");
        List<String> lines = new ArrayList<>();
        for (File part : own.resolve("scores").toFile().listFiles()) {
            lines.addAll(Files.readAllLines(part.toPath()));
        }
        ModelView fm = Model.open(modelOf(ModelKind.FM)).view();
        assertThat(lines).hasSize(selects.size() * RECORDS).allSatisfy(line -> {
            String[] cells = line.replace("\"", "").split(",", -1);
            double expected = cells[0].equals("row")
                    ? fm.value("weights", Keys.of("item=" + cells[2]), 1)
                    : PREDICTED.get(ModelKind.named(cells[1]).orElseThrow()).get(Integer.parseInt(cells[2]) - 100);
            assertThat(Double.parseDouble(cells[3])).as(line).isEqualTo(expected);
        });
    }
}
