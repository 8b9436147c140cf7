package dev.flinkps.examples;

import dev.flinkps.ml.stage.FeatureHasher;
import dev.flinkps.ml.stage.LogisticRegression;
import java.util.List;
import org.apache.flink.ml.builder.Pipeline;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Fits a Flink ML pipeline to a small table. Its argument is the directory to save that in. */
public final class ChurnPipeline {
    private ChurnPipeline() {}

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        fitAndSave(env, customers(env), args[0]);
    }

    static void fitAndSave(StreamExecutionEnvironment env, Table customers, String path) throws Exception {
        Pipeline pipeline = new Pipeline(List.of(
                new FeatureHasher().setInputCols("plan", "minutes"),
                new LogisticRegression().setLabelCol("left").setMaxIter(20)));
        pipeline.fit(customers).save(path);
        env.execute();
    }

    static Table customers(StreamExecutionEnvironment env) {
        return StreamTableEnvironment.create(env)
                .sqlQuery(
                        "SELECT * FROM (VALUES ('basic', 20, TRUE), ('basic', 35, TRUE), ('family', 900, FALSE), ('family', 1500, FALSE)) AS t(plan, minutes, `left`)");
    }
}
