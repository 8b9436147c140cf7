package dev.flinkps.examples;

import dev.flinkps.ml.job.TrainingJob;
import dev.flinkps.ml.settings.SpecFile;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.sql.TableRecords;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Does what {@code train --config} does. Its arguments are the spec's file and, in place of the spec's data, a query. */
public final class TrainFromSpec {
    private TrainFromSpec() {}

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        Spec spec = SpecFile.read(args[0]);
        if (args.length == 1) {
            TrainingJob.on(env, spec);
        } else {
            StreamTableEnvironment tables = StreamTableEnvironment.create(env);
            TrainingJob.on(TableRecords.of(tables, tables.sqlQuery(args[1])), spec);
        }
        env.execute();
    }
}
