package dev.flinkps.examples;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The smallest job with a worker of its own: it counts words by their hash codes, on a parameter server. */
public final class CountWords {
    private CountWords() {}

    record Counter(ParameterTable counts) implements Worker<String, String> {
        @Override
        public void request(List<String> words, Request request) {
            words.forEach(word -> request.pull(counts, word.hashCode()));
        }

        @Override
        public void compute(List<String> words, Step<String> step) {
            Rows rows = step.rows(counts);
            for (int i = 0; i < words.size(); i++) {
                step.emit(words.get(i) + " was seen " + rows.value(i, 0) + " times before");
                rows.push(i, 0, 1);
            }
        }
    }

    static DataStream<String> count(DataStream<String> words) {
        ParameterTable counts = ParameterTable.sparse("counts", 1).updatedBy(Updates.add());
        TrainingPlan<String, String> plan =
                TrainingPlan.of(new Counter(counts), counts).withBatchSize(2);
        return ParameterServer.on(words).servers(2).run(plan).outputs();
    }

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        count(env.fromData("to", "be", "or", "not", "to", "be")).print();
        env.execute("count words");
    }
}
