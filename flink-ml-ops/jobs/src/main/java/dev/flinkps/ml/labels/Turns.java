package dev.flinkps.ml.labels;

import org.apache.flink.streaming.api.operators.InternalTimeServiceManager;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.function.RunnableWithException;

/** Fires a backlog of timers in turns with an operator's input, so that checkpoints get through. */
final class Turns {
    private static final long FIRING_NANOS = 100_000_000;
    private static final long PAUSE_MILLIS = 10;

    private final InternalTimeServiceManager<?> timers;
    private final ProcessingTimeService time;
    private final RunnableWithException goOn;
    private boolean paused;

    Turns(InternalTimeServiceManager<?> timers, ProcessingTimeService time, RunnableWithException goOn) {
        this.timers = timers;
        this.time = time;
        this.goOn = goOn;
    }

    /** Says whether all timers up to the clock have fired. If not, the operator is soon told to go on. */
    boolean fire(long clock) throws Exception {
        long until = System.nanoTime() + FIRING_NANOS;
        if (!paused && !timers.tryAdvanceWatermark(new Watermark(clock), () -> System.nanoTime() - until > 0)) {
            paused = true;
            var unused = time.registerTimer(time.getCurrentProcessingTime() + PAUSE_MILLIS, now -> {
                paused = false;
                goOn.run();
            });
        }
        return !paused;
    }

    void fireAll(long clock) throws Exception {
        timers.advanceWatermark(new Watermark(clock));
    }
}
