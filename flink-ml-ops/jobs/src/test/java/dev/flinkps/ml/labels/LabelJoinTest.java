package dev.flinkps.ml.labels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.junit.jupiter.api.Test;

class LabelJoinTest {
    private static final int IMPRESSIONS = 1000;

    private static SparseExample impression(long number) {
        return new SparseExample(Float.NaN, new long[] {number}, new float[] {1}).withId("i" + number);
    }

    @Test
    void streamsOfOnesOwnAreJoinedAndEachExampleHasTheEndOfItsWindow() throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(
                2, new Configuration().set(RestOptions.BIND_ADDRESS, "127.0.0.1"));
        WatermarkStrategy<Long> seconds = WatermarkStrategy.<Long>forMonotonousTimestamps()
                .withTimestampAssigner((number, unused) -> 1000 * number);
        DataStream<Long> numbers = env.fromSequence(0, IMPRESSIONS - 1).assignTimestampsAndWatermarks(seconds);
        // Each second impression is clicked at once. Of the others, some are clicked at the end of the window, and some
        // just after it.
        DataStream<Label> clicks = env.fromSequence(0, IMPRESSIONS + 100)
                .assignTimestampsAndWatermarks(seconds)
                .flatMap(
                        (Long second, org.apache.flink.util.Collector<Label> out) -> LongStream.of(
                                        second % 2 == 0 ? second : -1,
                                        second % 10 == 1 ? second - 100 : -1,
                                        second % 10 == 4 ? second - 101 : -1)
                                .filter(number -> number >= 0 && number < IMPRESSIONS)
                                .forEach(number -> out.collect(Label.click("i" + number))),
                        TypeInformation.of(Label.class));
        DataStream<SparseExample> joined =
                LabelJoin.within(Duration.ofSeconds(100))
                        .join("clicks", numbers.map(LabelJoinTest::impression), clicks)
                        .stream()
                        .examples();

        assertThat(joined.process(new Described()).executeAndCollect(2 * IMPRESSIONS))
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, IMPRESSIONS)
                        .mapToObj(n -> "i" + n + " " + (n % 2 == 0 || n % 10 == 1 ? 1f : 0f) + " " + 1000 * (n + 100))
                        .toList());
    }

    private static final class Described extends ProcessFunction<SparseExample, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(
                SparseExample example,
                ProcessFunction<SparseExample, String>.Context context,
                org.apache.flink.util.Collector<String> out) {
            out.collect(example.id() + " " + example.label() + " " + context.timestamp());
        }
    }
}
