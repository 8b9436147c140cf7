package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.model.Model;
import dev.flinkps.worker.Consistency;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Failures while a job is ending, when some tasks have finished and the last checkpoint may hold no rows. */
class LateFailureTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final AtomicInteger FAILURES = new AtomicInteger();

    enum Moment {
        AT_END_OF_INPUT,
        AT_LAST_CHECKPOINT,
        ON_CLOSE
    }

    /** Fails once, after its input has ended. */
    static final class FailsLate<T> extends AbstractStreamOperator<Void> implements OneInputStreamOperator<T, Void> {
        private static final long serialVersionUID = 1L;
        private final Moment moment;
        private boolean finished;
        private long lastCheckpoint = Long.MAX_VALUE;

        FailsLate(Moment moment) {
            this.moment = moment;
        }

        private void failIf(boolean due) {
            if (due && FAILURES.compareAndSet(0, 1)) {
                throw new IllegalStateException("injected");
            }
        }

        @Override
        public void processElement(StreamRecord<T> ignored) {}

        @Override
        public void finish() {
            finished = true;
            failIf(moment == Moment.AT_END_OF_INPUT);
        }

        @Override
        public void prepareSnapshotPreBarrier(long checkpoint) {
            lastCheckpoint = finished ? Math.min(lastCheckpoint, checkpoint) : lastCheckpoint;
        }

        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            failIf(moment == Moment.AT_LAST_CHECKPOINT && checkpoint >= lastCheckpoint);
        }

        @Override
        public void close() throws Exception {
            super.close();
            failIf(moment == Moment.ON_CLOSE && finished);
        }
    }

    static Stream<Arguments> cases() {
        return Arrays.stream(Moment.values())
                .flatMap(moment -> Stream.of(true, false)
                        .flatMap(stream -> Stream.of(true, false)
                                .map(afterServers -> Arguments.of(moment, stream, afterServers))));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void theSavedModelIsWhole(Moment moment, boolean stream, boolean afterServers, @TempDir Path folder)
            throws Exception {
        FAILURES.set(0);
        StreamExecutionEnvironment env = FLINK.environment();
        ParameterServer<Long> server = stream
                ? ParameterServer.on(
                        env.fromSequence(0, 4999).map(number -> number % 100).returns(Types.LONG))
                : ParameterServer.on(env, Jobs.keys(3000, 2000));
        Training<Long> training = server.saveTo(folder.toString()).run(Jobs.counting(Consistency.synchronous()));
        if (afterServers) {
            training.epochs()
                    .transform("fails", Types.VOID, new FailsLate<>(moment))
                    .setParallelism(1);
        } else {
            training.outputs().transform("fails", Types.VOID, new FailsLate<>(moment));
        }
        env.execute();
        assertThat(FAILURES).hasValue(1);
        Model model = Model.open(folder);
        assertThat(model.rows("w")).isEqualTo(100);
        assertThat(model.progress().examples()).isEqualTo(5000);
        model.forEachRow("w", (key, values) -> assertThat(values).containsExactly(50));
    }
}
