package dev.flinkps.ml.stage;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.job.SideJob;
import dev.flinkps.ml.internal.settling.FirstExamples;
import dev.flinkps.ml.internal.settling.TrainingData;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;

/** The first examples that a table gives to learn from, and about how many it has. */
record TableSample(
        List<SparseExample> first, long examples, @Override boolean isBounded) implements TrainingData {
    private static final int MOST_EXAMPLES = 50_000;
    private static final int MOST_FEATURES = 1_000_000;
    private static final long TALLY = -1;
    private static final int EXAMPLES_IN_TALLY = 64;

    /** Runs a job. */
    static TableSample of(DataStream<SparseExample> examples) throws IOException {
        // By their places, so that it does not matter which subtask is faster.
        TreeMap<Long, SparseExample> first = new TreeMap<>();
        AtomicLong rest = new AtomicLong();
        SideJob.read(examples, all -> all.flatMap(new Thinning()), placed -> {
            if (placed.f0 == TALLY) {
                rest.addAndGet(EXAMPLES_IN_TALLY);
            } else {
                first.put(placed.f0, placed.f1);
            }
        });
        return new TableSample(
                List.copyOf(first.values()), first.size() + rest.get(), ParameterServer.isBounded(examples));
    }

    @Override
    public FirstExamples first(boolean forTrial) {
        return FirstExamples.ofStream(first);
    }

    @Override
    public OptionalLong count(long enough) {
        return isBounded ? OptionalLong.of(examples) : OptionalLong.empty();
    }

    /** Passes on its share of the first examples with their places, and only counts the rest. */
    private static final class Thinning extends RichFlatMapFunction<SparseExample, Tuple2<Long, SparseExample>> {
        private static final long serialVersionUID = 1L;

        private long seen;
        private long features;

        @Override
        public void flatMap(SparseExample example, Collector<Tuple2<Long, SparseExample>> out) {
            if (example.isHeldOut()) {
                return;
            }
            int subtasks = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
            long place = seen++ * subtasks + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
            if (place < MOST_EXAMPLES && features * subtasks < MOST_FEATURES) {
                features += example.size();
                out.collect(Tuple2.of(place, example));
            } else if (seen % EXAMPLES_IN_TALLY == 0) {
                out.collect(Tuple2.of(TALLY, new SparseExample(0, new long[0], new float[0])));
            }
        }
    }
}
