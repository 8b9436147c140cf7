package dev.flinkps.ml.internal.features;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.Codec;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.queue.Backlog;
import java.io.IOException;
import java.time.Duration;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/** Runs an {@link ExampleStage}. The examples have their times as timestamps, and also go to a side output with a type that suits workers. */
final class ExampleOperator extends StageOperator<ExampleStage, SparseExample>
        implements OneInputStreamOperator<Block, SparseExample> {
    private static final long serialVersionUID = 1L;

    /** The features' clock goes on while a live feed pauses. A join that followed it for long would take the pause for lost labels. */
    private static final long MOST_MILLIS_PAST_EXAMPLES = Duration.ofMinutes(10).toMillis();

    private final Format format;
    private final SerializableSupplier<Codec<SparseExample>> codecs;
    private final OutputTag<SparseExample> forWorkers;
    private final Backlog<?> backlog;
    private transient Backlog.@Nullable Hold keepsOpen;
    private long emitted = Long.MIN_VALUE;

    ExampleOperator(
            Format format,
            SerializableSupplier<Codec<SparseExample>> codecs,
            OutputTag<SparseExample> forWorkers,
            Backlog<?> backlog) {
        this.format = format;
        this.codecs = codecs;
        this.forWorkers = forWorkers;
        this.backlog = backlog;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        drive(new ExampleStage(format, codecs.get(), new KeyedShards(this, "waiting"), room(), (example, time) -> {
            output.collect(new StreamRecord<>(example, time));
            output.collect(forWorkers, new StreamRecord<>(example));
        }));
        keepsOpen = backlog.hold();
    }

    @Override
    public void processElement(StreamRecord<Block> record) throws IOException {
        stage().accept(record.getValue());
    }

    @Override
    void emit(long time) {
        long highest = stage().highest;
        long passed = time == Long.MAX_VALUE || highest == Long.MIN_VALUE
                ? time
                : Math.min(time, highest + MOST_MILLIS_PAST_EXAMPLES);
        if (passed > emitted) {
            emitted = passed;
            super.emit(passed);
        }
        if (time == Long.MAX_VALUE) {
            requireNonNull(keepsOpen).emptied().complete(null);
        }
    }

    @Override
    public void close() throws Exception {
        if (keepsOpen != null) {
            keepsOpen.forget();
        }
        super.close();
    }
}
