package dev.flinkps.flink.internal.loop;

import dev.flinkps.internal.protocol.Participant;
import java.util.ArrayDeque;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/**
 * Keeps a stream's watermarks and its idleness in their places among the examples: each passes a worker once all examples before it
 * are learned. Restored examples are before all of them, so none of this is state.
 */
final class HeldWatermarks {
    private record Held(long examplesBefore, long time) {}

    private final Participant<?> worker;
    private final Output<?> output;
    private final boolean bounded;
    private final ArrayDeque<Held> held = new ArrayDeque<>();
    private long examples;
    private boolean inputIdle;
    private boolean inputEnded;
    private boolean loopEnds;
    private boolean idle;

    HeldWatermarks(Participant<?> worker, Output<?> output, boolean bounded) {
        this.worker = worker;
        this.output = output;
        this.bounded = bounded;
    }

    /** Call it before the worker is offered the example. */
    void onExample() {
        examples++;
    }

    void onWatermark(Watermark mark) {
        if (mark.getTimestamp() == Long.MAX_VALUE) {
            // The end of the last epoch may still bring outputs.
            inputEnded = true;
            return;
        }
        if (!held.isEmpty() && held.getLast().examplesBefore == examples) {
            held.removeLast();
        }
        held.add(new Held(examples, mark.getTimestamp()));
    }

    void onStatus(WatermarkStatus status) {
        inputIdle = status.isIdle();
    }

    /** The keep-alive input has ended, as in a stop with drain, so the final watermark is near. */
    void onLoopEnding() {
        loopEnds = true;
    }

    /** Call it after anything has happened to the worker. */
    void release() {
        // If one worker's share of an unbounded stream ends, the others may go on for ever, and their windows must not
        // wait for it.
        boolean silent = inputEnded ? !bounded && (idle || !loopEnds) : inputIdle;
        boolean rests = silent && worker.pendingExamples() == 0;
        if (!rests) {
            setIdle(false);
        }
        while (!held.isEmpty() && held.element().examplesBefore <= examples - worker.pendingExamples()) {
            long time = held.remove().time;
            worker.reachTime(time + 1);
            output.emitWatermark(new Watermark(time));
        }
        setIdle(rests);
    }

    /** Nothing more will be emitted. */
    void finish() {
        // Flink drops the watermarks of an idle task.
        setIdle(false);
        output.emitWatermark(Watermark.MAX_WATERMARK);
    }

    private void setIdle(boolean now) {
        if (idle != now) {
            idle = now;
            output.emitWatermarkStatus(now ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
        }
    }
}
