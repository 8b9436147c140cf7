package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** evaluate, explain, export and the report, on a log whose names would be markup, formulas and escapes if they were not kept as text. */
class JudgingIT {
    private static final String COLUMN = "=<b>\"x\"\\";
    private static final List<String> VALUES = List.of("<script>", "=1+1", "a\"b\\", "ü");

    @TempDir
    static Path folder;

    private static String quoted(String text) {
        return "\"" + text.replace("\"", "\"\"") + "\"";
    }

    private static void writeLog(String name, int rows, long seed) throws IOException {
        Random random = new Random(seed);
        Stream<String> lines = Stream.generate(() -> {
            int user = random.nextInt(20 + (int) seed * 5);
            int value = random.nextInt(4);
            return (random.nextDouble() < 0.05 + 0.15 * value + user % 3 * 0.1 ? 1 : 0) + "," + user + ","
                    + quoted(VALUES.get(value)) + "," + random.nextInt(8) / 2.0;
        });
        Files.write(
                folder.resolve(name),
                Stream.concat(Stream.of("label,user_id," + quoted(COLUMN) + ",w"), lines.limit(rows))
                        .toList());
    }

    private static Run run(String command) {
        return Run.of(command.replace("@", folder + "/"));
    }

    @BeforeAll
    static void train() throws IOException {
        writeLog("log.csv", 4000, 1);
        writeLog("test.csv", 3000, 2);
        run("train --json --data @log.csv --ignore w --output @model --test @test.csv --epochs 4 --hold-out 10 --window 200 --report @report.html"
                        + " --publish @versions --publish-every 1epoch")
                .json();
    }

    private static JsonNode python(String script) throws Exception {
        return new ObjectMapper().readTree(new Processes(folder).run(List.of(Processes.python(), "-c", script)));
    }

    @Test
    void evaluateAgreesWithScikitLearn() throws Exception {
        Files.writeString(
                folder.resolve("scores"),
                run("predict --model-dir @model --data @test.csv").out());
        JsonNode expected = python("""
                import json, numpy as np, pandas as pd
                from sklearn.metrics import accuracy_score, log_loss, roc_auc_score
                log = pd.read_csv("test.csv").assign(p=np.loadtxt("scores"), one=1)
                def figures(d, w):
                    users = [u for _, u in d.groupby("user_id") if u[u[w] > 0].label.nunique() == 2]
                    return {"logloss": log_loss(d.label, d.p, sample_weight=d[w]),
                            "constant_logloss": log_loss(d.label, [np.average(d.label, weights=d[w])] * len(d), sample_weight=d[w]),
                            "auc": roc_auc_score(d.label, d.p, sample_weight=d[w]),
                            "accuracy": accuracy_score(d.label, d.p > 0.5, sample_weight=d[w]),
                            "mean_score": np.average(d.p, weights=d[w]),
                            "user_auc": np.average([roc_auc_score(u.label, u.p, sample_weight=u[w]) for u in users], weights=[u[w].sum() for u in users])}
                print(json.dumps({w: {"": figures(log, w)} | {v: figures(d, w) for v, d in log.groupby(log.columns[2])} for w in ("one", "w")}))
                """);
        for (String weight : List.of("one", "w")) {
            JsonNode result = run("evaluate --json --model-dir @model --data @test.csv --by " + COLUMN
                            + (weight.equals("w") ? " --weight w" : ""))
                    .json();
            assertThat(result.get("by").fieldNames()).toIterable().containsExactlyInAnyOrderElementsOf(VALUES);
            assertThat(result.get("calibration").findValues("examples").stream()
                            .mapToInt(JsonNode::asInt)
                            .sum())
                    .isEqualTo(3000);
            assertThat(expected.get(weight).properties()).hasSize(5).allSatisfy(part -> {
                JsonNode own =
                        part.getKey().isEmpty() ? result : result.get("by").get(part.getKey());
                part.getValue()
                        .properties()
                        .forEach(figure -> assertThat(own.get(figure.getKey()).asDouble())
                                .as(figure.getKey())
                                .isCloseTo(figure.getValue().asDouble(), within(1e-6)));
            });
        }
    }

    @Test
    void twoModelsAreComparedAndAMissingColumnIsRefused() throws IOException {
        JsonNode both = run("evaluate --json --data @test.csv --model-dir @versions --version 1 --against @model")
                .json();
        assertThat(both.get("against"))
                .isEqualTo(run("evaluate --json --data @test.csv --model-dir @model")
                        .json());
        assertThat(both.get("logloss")).isNotEqualTo(both.at("/against/logloss"));
        assertThat(run("evaluate --data @test.csv --model-dir @model --by user_id")
                        .out())
                .containsPattern("(?s)auc +0\\.\\d{4}.*Calibration.*user_id +examples");
        run("evaluate --data @test.csv --model-dir @model --by town").isRefused("no value in a column \"town\"");
        run("evaluate --data @test.csv --model-dir @model --weight town").isRefused("town");
    }

    @Test
    void explainRanksWhatDecidesTheLabelFirst() {
        List<String> lines =
                run("explain --model-dir @model --data @test.csv").out().lines().toList();
        assertThat(lines.get(1)).startsWith(COLUMN + " ");
        assertThat(lines.get(2)).startsWith("user_id ");
        assertThat(lines.get(5)).matches("\\Q" + COLUMN + "=\\E(<script> +[0-9.]+ +-|ü +[0-9.]+ +)[0-9.]+ +[0-9]+");
    }

    @Test
    void anExportHasTheNamesAndStaysTextInASpreadsheet() throws Exception {
        run("export --json --model-dir @model --output @weights.csv").json();
        assertThat(run("export --json --model-dir @model --output @weights.parquet")
                        .json()
                        .get("unnamed_rows")
                        .asInt())
                .isZero();
        run("export --model-dir @model --output @weights.csv").isRefused("--overwrite");
        JsonNode read = python("""
                import json
                import pandas as pd
                rows = pd.read_parquet("weights.parquet")
                print(json.dumps([dict(zip(d["name"], d.weight)) for d in (rows, pd.read_csv("weights.csv"))]))
                """);
        ModelView model = Model.open(folder.resolve("model")).view();
        for (String value : VALUES) {
            String name = COLUMN + "=" + value;
            assertThat(model.value("weights", Keys.of(name), 0))
                    .isEqualTo(read.get(0).get(name).floatValue())
                    .isEqualTo(read.get(1).get("'" + name).floatValue());
        }
        assertThat(read.get(0).get("bias").floatValue()).isEqualTo(model.value("bias", 0, 0));
    }

    @Test
    void theReportShowsOverfittingCalibrationUnknownValuesAndHeldBackVersions() throws IOException {
        assertThat(Files.readString(folder.resolve("report.html")))
                .contains(
                        "Loss by epoch",
                        "● validation",
                        "● test, of the saved model",
                        "Calibration",
                        "Predicted and actual rate",
                        "ROC of the test")
                .contains("<th>=&lt;b&gt;&quot;x&quot;\\<td>0.0%", "held back</h2><p>None")
                .containsPattern("<th>user_id<td>1[0-9]\\.[0-9]%")
                .doesNotContain("<b>", "<script");

        run("train --data @log.csv --output @held --epochs 2 --report @held.html --publish @held-versions --gate 0.01")
                .isRefused("No model was saved");
        assertThat(folder.resolve("held.html")).content().contains("held back</h2><p>By number: 1, 2");
    }

    @Test
    void aColumnsNameStaysTextInTheMetrics() throws Exception {
        try (Served served = Served.of(LiveModel.at(folder.resolve("model").toString()))) {
            served.ask("predict", List.of(new ObjectMapper().writeValueAsString(Map.of(COLUMN, "new"))))
                    .json();
            assertThat(served.get("/metrics").body())
                    .contains("flinkps_sampled_unknown_values_total{column=\"=<b>\\\"x\\\"\\\\\"} 1.0");
        }
    }
}
