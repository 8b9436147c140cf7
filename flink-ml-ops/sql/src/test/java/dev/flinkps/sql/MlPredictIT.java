package dev.flinkps.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.ColumnList;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class MlPredictIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final String ID = "12345678901234567890123456789012345670";

    private static final String VISITS = """
            CREATE TEMPORARY VIEW visits AS SELECT n, CAST(n + 30 AS INT) AS age, CAST(n + 0.1 AS FLOAT) AS price,
              CAST(n + 2.25 AS DECIMAL(6, 2)) AS fee, CAST('Oslo' AS CHAR(6)) AS city, n = 0 AS `member`, x'ff00fe' AS token,
              CAST(CAST(n AS DECIMAL(38, 0)) + CAST('%s' AS DECIMAL(38, 0)) AS DECIMAL(38, 0)) AS account, n + 9007199254740993 AS device,
              TIMESTAMP '2026-01-05 13:45:00' AS shown, TIMESTAMP '2026-01-06 13:45:00' AS born,
              ARRAY[CAST(n AS INT), 7, 9] AS seen,
              ARRAY[CAST(1.5 AS FLOAT), CAST(NULL AS FLOAT), CAST(SQRT(-1 - n) AS FLOAT), CAST(n + 190.5 AS FLOAT)] AS sizes,
              MAP['a', CAST(n + 3 AS INT)] AS counts, CAST(ROW(n + 4, 'x') AS ROW<visits INT, tier STRING>) AS shopper,
              ARRAY[CAST(ROW(n + 5) AS ROW<sku INT>), CAST(ROW(n + 6) AS ROW<sku INT>)] AS cart
            FROM numbers""".formatted(ID);

    private static final String COLUMNS =
            "age, price, fee, city, `member`, token, account, device, shown, born, seen, sizes, counts, shopper, cart";

    /** Nearly each type is another than the view's, and the view's row has other names. */
    private static final String INPUT = """
            age BIGINT, price DOUBLE, fee DOUBLE, city STRING, `member` BOOLEAN, token BYTES, account DOUBLE, device DECIMAL(20, 0),
            shown TIMESTAMP(9), born DATE, seen ARRAY<BIGINT>, sizes ARRAY<DOUBLE>, counts MAP<STRING, BIGINT>,
            shopper ROW<orders BIGINT, tier STRING>, cart ARRAY<ROW<sku DECIMAL(30, 0)>>""";

    /** The view's first row. */
    private static final String RECORD = """
            {"age": 30, "price": 0.1, "fee": 2.25, "city": "Oslo", "member": true, "token": "ff00fe", "account": %s,
             "device": 9007199254740993, "shown": "2026-01-05 13:45", "born": "2026-01-06", "seen": [0, 7, 9],
             "sizes": [1.5, null, NaN, 190.5], "counts": {"a": 3}, "shopper": {"orders": 4, "tier": "x"},
             "cart": [{"sku": 5}, {"sku": 6}]}""".formatted(ID);

    @TempDir
    static Path models;

    private static StreamTableEnvironment withVisits(StreamExecutionEnvironment env, int rows) {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.createTemporaryView(
                "numbers", tables.fromDataStream(env.fromSequence(0, rows - 1)).as("n"));
        tables.executeSql(VISITS);
        return tables;
    }

    @BeforeAll
    static void trainTwoModelsThatDisagree() throws Exception {
        for (String name : List.of("a", "b")) {
            StreamExecutionEnvironment env = FLINK.environment();
            StreamTableEnvironment tables = withVisits(env, 6);
            String columns = COLUMNS.replace("born", "CAST(born AS DATE) AS born")
                    .replace("shopper", "CAST(shopper AS ROW<orders INT, tier STRING>) AS shopper");
            Table table = tables.sqlQuery(
                    "SELECT n %s 0 AS label, %s FROM visits".formatted(name.equals("a") ? "=" : ">", columns));
            TableExamples input = TableExamples.of(tables, table, RecordFormat.jsonLines());
            Learner learner = Learner.of(ModelKind.FM);
            ParameterServer.on(input.examples())
                    .properties(input.format().properties())
                    .properties(learner.properties())
                    .saveTo(models.resolve(name).toString())
                    .run(learner.plan().withBatchSize(1));
            env.execute();
        }
    }

    private static StreamTableEnvironment withModels() {
        StreamTableEnvironment tables = withVisits(FLINK.environment(), 1);
        for (String name : List.of("a", "b")) {
            tables.executeSql(
                    "CREATE TEMPORARY MODEL %s INPUT (%s) OUTPUT (score FLOAT) WITH ('provider' = 'flink-ps', 'path' = '%s')"
                            .formatted(name, INPUT, models.resolve(name)));
        }
        return tables;
    }

    private static String queryOf(String model) {
        return "SELECT '%s', score FROM ML_PREDICT(TABLE visits, MODEL %s, DESCRIPTOR(%s))"
                .formatted(model, model, COLUMNS);
    }

    private static float scoreOf(String model) throws IOException {
        return RecordScorer.open(models.resolve(model)).score(RECORD);
    }

    private static List<Row> rowsOf(Table table) {
        return CollectionUtil.iteratorToList(table.execute().collect());
    }

    @Test
    void eachColumnOfATableIsLearnedAndALongDecimalIsAnExactName() throws IOException {
        RecordScorer scorer = RecordScorer.open(models.resolve("a"));
        assertThat(scorer.explain(RECORD).contributions())
                .containsKeys(
                        "account=" + ID,
                        "device=9007199254740993",
                        "token=ff00fe",
                        "shopper.tier=x",
                        "cart.1.sku=6",
                        "counts.a=3");
        assertThat(scorer.score(RECORD.replace(ID, ID.replaceFirst("0$", "1")))).isNotEqualTo(scoreOf("a"));
    }

    @Test
    void twoModelsWithTheSameColumnsEachScoreARowAsItsJson() throws IOException {
        StreamTableEnvironment tables = withModels();
        tables.createTemporaryFunction("ps_predict", Predict.class);
        Table a = tables.sqlQuery(queryOf("a"));
        // Explaining makes the model's function, as a job of its own would.
        assertThat(a.explain()).contains("default_database.a");
        Table b = tables.sqlQuery(queryOf("b"));
        assertThat(b.explain()).contains("default_database.b");
        String arguments = COLUMNS.replaceAll("`?(\\w+)`?", "'$1', $0")
                .replace(", born", ", CAST(born AS DATE)")
                .replace(", shopper", ", CAST(shopper AS ROW<orders INT, tier STRING>)");
        Table function = tables.sqlQuery("SELECT 'f', CAST(ps_predict('%s', %s) AS FLOAT) FROM visits"
                .formatted(models.resolve("a"), arguments));

        assertThat(scoreOf("a")).isNotEqualTo(scoreOf("b"));
        assertThat(rowsOf(a.unionAll(b).unionAll(function)))
                .containsExactlyInAnyOrder(
                        Row.of("a", scoreOf("a")), Row.of("b", scoreOf("b")), Row.of("f", scoreOf("a")));
    }

    @Test
    void aStatementSetPlansBothModels() {
        StreamTableEnvironment tables = withModels();
        tables.executeSql("CREATE TEMPORARY TABLE scores (name STRING, score FLOAT) WITH ('connector' = 'blackhole')");
        String plan = tables.createStatementSet()
                .addInsertSql("INSERT INTO scores " + queryOf("a"))
                .addInsertSql("INSERT INTO scores " + queryOf("b"))
                .explain();
        assertThat(plan.substring(plan.indexOf("Optimized Execution Plan")))
                .contains("default_database.a", "default_database.b");
    }

    @Test
    void theTableApiKeepsTwoModelsApartAndTheirOutputsKeepTheirName() throws IOException {
        StreamTableEnvironment tables = withModels();
        Table visits = tables.from("visits");
        ColumnList columns = ColumnList.of(COLUMNS.replace("`", "").split(", ", -1));
        Table both = tables.fromModel("a")
                .predict(visits, columns)
                .unionAll(tables.fromModel("b").predict(visits, columns));

        assertThat(rowsOf(both))
                .map(row -> row.getField("score"))
                .containsExactlyInAnyOrder(scoreOf("a"), scoreOf("b"));
        assertThat(tables.fromModel("b").getResolvedOutputSchema().getColumnNames())
                .containsExactly("score");
    }

    @Test
    void headsComeByName() throws IOException {
        Path model = Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4/heads/model");
        StreamTableEnvironment tables = withVisits(FLINK.environment(), 1);
        tables.createTemporaryFunction("ps_heads", PredictHeads.class);
        tables.executeSql(
                "CREATE TEMPORARY VIEW shown AS SELECT n + 2 AS item, n + 3 AS `next`, ARRAY[n + 1, n + 2] AS seen FROM numbers");
        tables.executeSql(
                "CREATE TEMPORARY MODEL m INPUT (item BIGINT, `next` BIGINT, seen ARRAY<BIGINT>) OUTPUT (spend FLOAT, click FLOAT) WITH ('provider' = 'flink-ps', 'path' = '%s')"
                        .formatted(model));
        Map<String, Float> scores = RecordScorer.open(model).scoreHeads("{\"item\": 2, \"next\": 3, \"seen\": [1, 2]}");

        assertThat(rowsOf(tables.sqlQuery("""
                SELECT click, spend, CAST(ps_heads('%s', 'item', item, 'next', `next`, 'seen', seen)['seconds'] AS FLOAT)
                FROM ML_PREDICT(TABLE shown, MODEL m, DESCRIPTOR(item, `next`, seen))""".formatted(model))))
                .containsExactly(Row.of(scores.get("click"), scores.get("spend"), scores.get("seconds")));
    }
}
