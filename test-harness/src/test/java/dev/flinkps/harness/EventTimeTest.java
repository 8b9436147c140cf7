package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.metric.Epoch;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each example is a number, which is also its timestamp. */
class EventTimeTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final int WINDOW = 100;
    private static final OutputTag<Long> LATE = new OutputTag<>("late", Types.LONG);

    /** The outputs of each window that has fired, by its start. A window that fires again after a crash replaces its entry. */
    private static final Map<Long, List<Long>> WINDOWS = new ConcurrentHashMap<>();

    private static final Map<Long, Long> LATE_OUTPUTS = new ConcurrentHashMap<>();
    private static final AtomicBoolean CRASHED = new AtomicBoolean();
    private static final AtomicBoolean RESTARTED = new AtomicBoolean();

    /** A permit for each window that fires after the crash. */
    private static final Semaphore AFTER_CRASH = new Semaphore(0);

    private static volatile CountDownLatch threeWindows = new CountDownLatch(3);

    @BeforeEach
    void forget() {
        WINDOWS.clear();
        LATE_OUTPUTS.clear();
        CRASHED.set(false);
        RESTARTED.set(false);
        threeWindows = new CountDownLatch(3);
    }

    /** Each emits the timestamp that its output should get. One array serves for all outputs, as it may. */
    enum Emitter implements Worker<Long, long[]> {
        ONE_FOR_EACH,
        NAMED_BACKWARDS,
        ONE_FOR_THE_BATCH,
        TWO_FOR_EACH;

        @Override
        public void request(List<Long> batch, Request request) {}

        @Override
        public void compute(List<Long> batch, Step<long[]> step) {
            long[] output = {batch.stream().max(Long::compare).orElseThrow()};
            for (int at = 0; at < (this == ONE_FOR_THE_BATCH ? 1 : batch.size()); at++) {
                switch (this) {
                    case ONE_FOR_EACH -> {
                        output[0] = batch.get(at);
                        step.emit(output);
                    }
                    case NAMED_BACKWARDS -> {
                        output[0] = batch.get(batch.size() - 1 - at);
                        step.emitFor(batch.size() - 1 - at, output);
                    }
                    case ONE_FOR_THE_BATCH -> step.emit(output);
                    case TWO_FOR_EACH -> List.of(output, output).forEach(step::emit);
                }
            }
        }
    }

    /** Emits each example, and -1 at the end of an epoch if it is told to. */
    private record Echo(boolean marksEpochs) implements Worker<Long, Long> {
        @Override
        public void request(List<Long> batch, Request request) {
            request.pull(Jobs.COUNTS, 7);
        }

        @Override
        public void compute(List<Long> batch, Step<Long> step) {
            batch.forEach(step::emit);
        }

        @Override
        public void onEpochEnd(Epoch epoch, Consumer<Long> outputs) {
            if (marksEpochs) {
                outputs.accept(-1L);
            }
        }
    }

    private static TrainingPlan<Long, Long> echo(boolean marksEpochs) {
        return TrainingPlan.of(new Echo(marksEpochs), Jobs.COUNTS).withBatchSize(37);
    }

    /** The tightest watermarks there are: any output that one of them overtakes at a window's end is late. */
    private record AfterEach(long idleFrom) implements WatermarkGenerator<Long> {
        @Override
        public void onEvent(Long number, long time, WatermarkOutput output) {
            output.emitWatermark(new Watermark(time));
            if (time == idleFrom) {
                output.markIdle();
            }
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput output) {}
    }

    private static WatermarkStrategy<Long> ownTimes(long idleFrom) {
        return WatermarkStrategy.<Long>forGenerator(context -> new AfterEach(idleFrom))
                .withTimestampAssigner((number, none) -> number);
    }

    private static DataStream<Long> numbers(StreamExecutionEnvironment env, long count, WatermarkStrategy<Long> times) {
        return env.fromSource(
                        new DataGeneratorSource<>(
                                index -> index, count, RateLimiterStrategy.perCheckpoint(230), Types.LONG),
                        times,
                        "numbers")
                .uid("numbers")
                .setParallelism(1);
    }

    private static void window(DataStream<Long> outputs) {
        SingleOutputStreamOperator<Void> windows = outputs.windowAll(
                        TumblingEventTimeWindows.of(Duration.ofMillis(WINDOW)))
                .sideOutputLateData(LATE)
                .apply(
                        (TimeWindow window, Iterable<Long> values, Collector<Void> none) -> {
                            List<Long> sorted = new ArrayList<>();
                            values.forEach(sorted::add);
                            sorted.sort(null);
                            WINDOWS.put(window.getStart(), sorted);
                            AFTER_CRASH.release(RESTARTED.get() ? 1 : 0);
                            threeWindows.countDown();
                        },
                        Types.VOID)
                .uid("windows");
        windows.getSideOutput(LATE)
                .map(late -> LATE_OUTPUTS.merge(late, 1L, Long::sum))
                .uid("late");
    }

    /** The windows hold the numbers up to some end, each once and in its own window. Returns that end. */
    private static long assertWholeWindows() {
        assertThat(LATE_OUTPUTS).isEmpty();
        long end = WINDOWS.values().stream().mapToLong(List::size).sum();
        WINDOWS.forEach((start, values) -> assertThat(values)
                .isEqualTo(LongStream.range(start, Math.min(start + WINDOW, end))
                        .boxed()
                        .toList()));
        return end;
    }

    private static final class WithTimestamp extends ProcessFunction<long[], long[]> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(
                long[] output, ProcessFunction<long[], long[]>.Context context, Collector<long[]> out) {
            out.collect(new long[] {output[0], context.timestamp()});
        }
    }

    @ParameterizedTest
    @EnumSource
    void anOutputHasTheTimeOfItsExampleOrElseTheLatestOfItsBatch(Emitter emitter) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        env.setParallelism(1);
        List<long[]> outputs = ParameterServer.on(
                        env.fromData(3L, 9L, 5L, 4L, 2L).assignTimestampsAndWatermarks(ownTimes(-1)))
                .run(TrainingPlan.of(emitter, Jobs.COUNTS).withBatchSize(3))
                .outputs()
                .process(new WithTimestamp())
                .executeAndCollect(100);

        assertThat(outputs).allSatisfy(output -> assertThat(output[1]).isEqualTo(output[0]));
        assertThat(outputs)
                .map(output -> output[1])
                .isEqualTo(
                        switch (emitter) {
                            case ONE_FOR_EACH -> List.of(3L, 9L, 5L, 4L, 2L);
                            case NAMED_BACKWARDS -> List.of(5L, 9L, 3L, 2L, 4L);
                            case ONE_FOR_THE_BATCH -> List.of(9L, 4L);
                            case TWO_FOR_EACH -> List.of(9L, 9L, 9L, 9L, 9L, 9L, 4L, 4L, 4L, 4L);
                        });
    }

    /** Fails once, after a checkpoint that was taken when three windows had fired. */
    private static final class Crash extends RichMapFunction<Long, Long> implements CheckpointListener {
        private static final long serialVersionUID = 1L;

        @Override
        public void open(OpenContext context) {
            RESTARTED.set(CRASHED.get());
        }

        @Override
        public Long map(Long number) {
            return number;
        }

        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            if (threeWindows.getCount() == 0 && !CRASHED.getAndSet(true)) {
                throw new IllegalStateException("the planned crash");
            }
        }
    }

    @Test
    void windowsAfterTheLoopAreWholeThroughACrashARescaleAndADrain(@TempDir Path folder) throws Exception {
        Configuration config = new Configuration();
        for (int workers : new int[] {3, 2, 4}) {
            StreamExecutionEnvironment env = FLINK.environment(config);
            // A long linger keeps partial batches pending, so that each checkpoint holds examples.
            window(ParameterServer.on(numbers(env, Long.MAX_VALUE, ownTimes(-1))
                            .map(new Crash())
                            .uid("crash")
                            .setParallelism(1))
                    .workers(workers)
                    .linger(Duration.ofHours(1))
                    .run(echo(false).withConsistency(Consistency.async()))
                    .outputs());
            JobClient job = env.executeAsync();
            AFTER_CRASH.drainPermits();
            AFTER_CRASH.acquire(8);
            config.set(
                    StateRecoveryOptions.SAVEPOINT_PATH,
                    job.stopWithSavepoint(workers == 4, folder.toUri().toString(), SavepointFormatType.NATIVE)
                            .get());
        }
        assertThat(assertWholeWindows()).isGreaterThan(24 * WINDOW);
    }

    @Test
    void aWorkerWhoseInputIsIdleHoldsNoWindowBack() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        // Worker 0 gets the numbers below 50 and then falls silent. Worker 1 gets all others.
        window(ParameterServer.on(numbers(env, Long.MAX_VALUE, WatermarkStrategy.noWatermarks())
                        .partitionCustom((Long number, int workers) -> number < 50 ? 0 : 1, number -> number)
                        .map(number -> number)
                        .assignTimestampsAndWatermarks(ownTimes(49)))
                .linger(Duration.ofMillis(20))
                .run(echo(false))
                .outputs());
        JobClient job = env.executeAsync();
        threeWindows.await();
        job.cancel().get();

        assertThat(LATE_OUTPUTS).isEmpty();
        assertThat(WINDOWS.get(0L)).hasSize(WINDOW);
    }

    @Test
    void theOutputsOfTheLastEpochsEndComeBeforeTheFinalWatermark() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        window(ParameterServer.on(numbers(env, 300, ownTimes(-1)))
                .workers(2)
                .run(echo(true))
                .outputs());
        env.execute();

        assertThat(WINDOWS.remove(300L)).containsExactly(-1L, -1L);
        assertThat(assertWholeWindows()).isEqualTo(300);
    }

    @Test
    void aJobMayAssignItsOwnTimesAfterTheLoop() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        window(ParameterServer.on(numbers(env, 300, ownTimes(-1)).map(number -> number + 1_000_000))
                .run(echo(false))
                .outputs()
                .map(number -> number - 1_000_000)
                .assignTimestampsAndWatermarks(ownTimes(-1)));
        env.execute();

        assertThat(assertWholeWindows()).isEqualTo(300);
    }

    private record PastTheBatch() implements Worker<Long, Long> {
        @Override
        public void request(List<Long> batch, Request request) {}

        @Override
        public void compute(List<Long> batch, Step<Long> step) {
            step.emitFor(batch.size(), 0L);
        }
    }

    @Test
    void anOutputForNoExampleOfTheBatchIsRefused() {
        assertThatThrownBy(() -> Scenario.of(
                                TrainingPlan.of(new PastTheBatch(), Jobs.COUNTS).withBatchSize(2), Jobs.ones(2))
                        .start(1)
                        .run())
                .hasStackTraceContaining("emits for example 2, but its batch has only the examples 0 to 1");
    }
}
