package dev.flinkps.ml.labels;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimeServiceManager;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.api.watermark.Watermark;

/** Empties the state of formats 1 and 2, which had a value and at least one timer for each id. */
final class PerIdState {
    private PerIdState() {}

    interface Heir {
        /** The id is the operator's current key. */
        void take(String id, long timer) throws Exception;
    }

    /** Fires and so deletes all timers. The operator must use no others in event time. */
    static <N> void handOver(
            AbstractStreamOperator<?> operator,
            InternalTimeServiceManager<?> manager,
            String timers,
            TypeSerializer<N> namespace,
            Heir heir)
            throws Exception {
        operator.getInternalTimerService(timers, namespace, new Triggerable<String, N>() {
            @Override
            public void onEventTime(InternalTimer<String, N> timer) throws Exception {
                heir.take(timer.getKey(), timer.getTimestamp());
            }

            @Override
            public void onProcessingTime(InternalTimer<String, N> timer) {
                throw new IllegalStateException("The join has set timers only in event time");
            }
        });
        manager.advanceWatermark(new Watermark(Long.MAX_VALUE));
    }
}
