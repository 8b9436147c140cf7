package dev.flinkps.ml.labels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BackfillTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final int IMPRESSIONS = 20_000;
    private static final Set<String> CRASHED = ConcurrentHashMap.newKeySet();

    /** By phase and subtask, what has passed it and was not undone by a restore. */
    private static final Map<String, List<String>> PASSED = new ConcurrentHashMap<>();

    private static SparseExample impression(long number) {
        return new SparseExample(Float.NaN, new long[20], new float[20]).withId(String.valueOf(number));
    }

    private static long numberIn(String passed) {
        return Long.parseLong(passed.substring(0, passed.indexOf(' ')));
    }

    @Test
    void checkpointsCompleteAndAreResumedWhileTheFeedsAreReadAndWhileTheyAreLearned() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        WatermarkStrategy<Long> standingStill =
                WatermarkStrategy.<Long>noWatermarks().withTimestampAssigner((number, unused) -> 1000 * number);
        DataStream<SparseExample> shown = env.fromSequence(0, IMPRESSIONS - 1)
                .assignTimestampsAndWatermarks(standingStill)
                .map(BackfillTest::impression)
                .map(new Crash("reading"));
        DataStream<Label> clicks = env.fromSequence(0, IMPRESSIONS - 1)
                .assignTimestampsAndWatermarks(standingStill)
                .filter(number -> number % 2 == 0)
                .map(number -> Label.click(String.valueOf(number)));
        LabelJoin.within(Duration.ofSeconds(100)).join("clicks", shown, clicks).stream()
                .examples()
                .map(new Crash("learning"))
                .sinkTo(new DiscardingSink<>());

        env.execute();

        assertThat(CRASHED).containsExactlyInAnyOrder("reading", "learning");
        List<List<String>> learned = List.of(PASSED.get("learning0"), PASSED.get("learning1"));
        Comparator<String> byTime = Comparator.comparingLong(BackfillTest::numberIn);
        learned.forEach(own -> assertThat(own).isSortedAccordingTo(byTime));
        assertThat(learned.stream().flatMap(List::stream).sorted(byTime).toList())
                .isEqualTo(IntStream.range(0, IMPRESSIONS)
                        .mapToObj(number -> number + " " + (number % 2 == 0 ? 1f : 0f))
                        .toList());
    }

    /** Is slow until a checkpoint has completed that was taken after its first example and before half of them, and then fails once. */
    private static final class Crash extends RichMapFunction<SparseExample, SparseExample>
            implements CheckpointedFunction, CheckpointListener {
        private static final long serialVersionUID = 1L;

        private final String phase;
        private transient ListState<Integer> state;
        private transient List<String> passed;
        private long midway = Long.MAX_VALUE;

        Crash(String phase) {
            this.phase = phase;
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            state = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("passed", Types.INT));
            passed = PASSED.computeIfAbsent(
                    phase + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(), unused -> new ArrayList<>());
            int kept = 0;
            for (int size : state.get()) {
                kept += size;
            }
            passed.subList(kept, passed.size()).clear();
        }

        @Override
        public SparseExample map(SparseExample example) {
            if (!CRASHED.contains(phase)) {
                // On a busy machine, one checkpoint can take longer than the quick start lasts.
                LockSupport.parkNanos(passed.size() < IMPRESSIONS / 10 ? 1_000_000 : 10_000_000);
            }
            passed.add(example.id() + " " + example.label());
            return example;
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            state.update(List.of(passed.size()));
            if (!passed.isEmpty() && passed.size() < IMPRESSIONS / 4) {
                midway = Math.min(midway, context.getCheckpointId());
            }
        }

        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            if (checkpoint >= midway && CRASHED.add(phase)) {
                throw new IllegalStateException("A crash while " + phase);
            }
        }
    }
}
