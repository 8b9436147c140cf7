package dev.flinkps.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.model.Model;
import java.nio.file.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class TableExamplesIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final String VISITS = """
            SELECT n % 2 = 0 AS clicked, 'city' || CAST(n % 4 AS STRING) AS city, n % 7 AS age, CAST(n % 5 AS DECIMAL(4, 1)) / 4 AS price,
              ARRAY['a', CAST(n % 3 AS STRING)] AS tags, TIMESTAMP '2026-01-05 13:45:00' AS shown
            FROM numbers""";

    private static StreamTableEnvironment withNumbers(StreamExecutionEnvironment env) {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.createTemporaryView(
                "numbers", tables.fromDataStream(env.fromSequence(0, 999)).as("n"));
        return tables;
    }

    @Test
    void aTableIsLearnedAndItsModelScoresTheSameColumns(@TempDir Path model) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        StreamTableEnvironment tables = withNumbers(env);
        TableExamples input = TableExamples.of(
                tables, tables.sqlQuery(VISITS), RecordFormat.jsonLines().with("label", "clicked"));
        Learner learner = Learner.of(ModelKind.DEEPFM).withFields(input.format().featureFields());
        ParameterServer.on(input.examples())
                .properties(input.format().properties())
                .properties(learner.properties())
                .saveTo(model.toString())
                .run(learner.plan().withBatchSize(10));
        env.execute();

        assertThat(input.format().fields())
                .map(RecordFormat.Field::kind)
                .containsExactly("label", "category", "words or numbers", "number", "list", "time");
        String record =
                "{\"city\": \"city0\", \"age\": 0, \"price\": 0, \"tags\": [\"a\", \"0\"], \"shown\": \"2026-01-05 13:45\"}";
        RecordScorer scorer = RecordScorer.open(model);
        assertThat(scorer.explain(record).contributions())
                .containsKeys("city=city0", "age=0", "tags=a", "shown.hour=13")
                .doesNotContainValue(0.0);

        StreamTableEnvironment later = withNumbers(FLINK.environment());
        later.createTemporaryFunction("ps_predict", Predict.class);
        String call = "SELECT ps_predict('" + model
                + "', 'city', city, 'age', age, 'price', price, 'tags', tags, 'shown', shown) FROM (" + VISITS
                + " WHERE n = 0)";
        assertThat(later.executeSql(call).collect().next().<Double>getFieldAs(0).floatValue())
                .isGreaterThan(0.9f)
                .isEqualTo(scorer.score(record));
        assertThatThrownBy(() -> later.executeSql(call.replace("'age'", "'aeg'"))
                        .collect()
                        .next())
                .hasStackTraceContaining("has no column \"aeg\"");
        later.executeSql("CREATE TEMPORARY VIEW visits AS " + VISITS + " WHERE n = 0");

        later.executeSql(
                "CREATE TEMPORARY MODEL m_one INPUT (price STRING) OUTPUT (score FLOAT, version STRING) WITH ('provider' = 'flink-ps', 'path' = '%s', 'on-bad-record' = 'null')"
                        .formatted(model));
        String cityAsPrice = "SELECT score, version FROM ML_PREDICT(TABLE visits, MODEL m_one, DESCRIPTOR(city))";
        assertThat(later.executeSql(cityAsPrice).collect().next())
                .isEqualTo(Row.of(null, Model.open(model).sha256().substring(0, 12)));

        assertThatThrownBy(() -> TableExamples.of(later, later.sqlQuery(VISITS), RecordFormat.jsonLines()))
                .hasMessageContaining("Name the label column");
    }
}
