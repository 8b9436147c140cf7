package dev.flinkps.ml.data;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Follows the source of an {@link EventFeed}. It sends dead letters aside, and turns the source's signals into watermarks. */
final class FeedClock<T> extends AbstractStreamOperator<T> implements OneInputStreamOperator<Arrival, T> {
    private static final long serialVersionUID = 1L;
    private static final int RECORDS_FOR_A_WATERMARK = 1024;

    /** When the times of files move the watermark. A topic's source has watermarks of its own. */
    enum Pace {
        NEVER,
        WHEN_CAUGHT_UP,
        WHILE_READING
    }

    private final Class<T> type;
    private final Pace pace;
    private final long outOfOrderMillis;
    private final boolean failsOnBadLines;
    private transient @Nullable SteadyWatermarks times;
    private long records;
    private long emitted = Long.MIN_VALUE;

    FeedClock(Class<T> type, Pace pace, long outOfOrderMillis, boolean failsOnBadLines) {
        this.type = type;
        this.pace = pace;
        this.outOfOrderMillis = outOfOrderMillis;
        this.failsOnBadLines = failsOnBadLines;
    }

    static BadInputException refusal(DeadLetter letter, String remedy) {
        // The reason for a whole file is a sentence that names it.
        return new BadInputException(
                letter.reason().endsWith(".")
                        ? letter.reason()
                        : letter.origin() + ": " + letter.reason() + "." + remedy);
    }

    @Override
    public void open() {
        times = new SteadyWatermarks(outOfOrderMillis, System::currentTimeMillis);
    }

    @Override
    public void processElement(StreamRecord<Arrival> record) {
        Arrival arrival = record.getValue();
        SteadyWatermarks clock = requireNonNull(times);
        DeadLetter letter = arrival.deadLetter();
        if (arrival.isEvent()) {
            output.collect(new StreamRecord<>(
                    type.cast(arrival.example() != null ? arrival.example() : arrival.label()), arrival.time()));
            clock.add(arrival);
            if (pace == Pace.WHILE_READING && ++records % RECORDS_FOR_A_WATERMARK == 0) {
                emit(clock.current());
            }
        } else if (letter != null && failsOnBadLines) {
            throw new SuppressRestartsException(
                    refusal(letter, " Call `skippingBadLines()` to count and skip such lines."));
        } else if (letter != null) {
            output.collect(ArrivalSorter.DEAD_LETTERS, new StreamRecord<>(letter));
        } else if (arrival.equals(Arrival.END)) {
            emit(Long.MAX_VALUE);
        } else if (pace != Pace.NEVER) {
            clock.trustLast();
            emit(clock.current());
        }
    }

    /** Flink's final watermark is left out. A drained job sends it too, and would cut every open window short. */
    @Override
    public void processWatermark(Watermark mark) {
        if (mark.getTimestamp() < Long.MAX_VALUE) {
            emit(mark.getTimestamp());
        }
    }

    private void emit(long time) {
        if (time > emitted) {
            emitted = time;
            output.emitWatermark(new Watermark(time));
        }
    }
}
