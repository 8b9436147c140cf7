package dev.flinkps.flink.internal.loop;

import dev.flinkps.flink.internal.task.MetricGroups;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.shards.RunTotals;
import it.unimi.dsi.fastutil.longs.LongArrayFIFOQueue;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.MeterView;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.DescriptiveStatisticsHistogram;

/** A worker's Flink metrics, taken from the messages that pass. */
final class WorkerMeters {
    static final int HISTOGRAM_WINDOW = 1000;

    final Counter declinedCheckpoints;
    private final Counter examples;
    private final Counter pushes;
    private final Counter sentBytes;
    private final Counter receivedBytes;
    private final Histogram pullLatency;
    /** When each unanswered pull left. Each reply is paired with the oldest, which keeps the mean exact. */
    private final LongArrayFIFOQueue pullNanos = new LongArrayFIFOQueue();

    private volatile int pending;

    WorkerMeters(MetricGroup operator) {
        MetricGroup group = MetricGroups.of(operator);
        examples = group.counter("examples");
        group.meter("examplesPerSecond", new MeterView(examples, 10));
        declinedCheckpoints = group.counter("declinedCheckpoints");
        pushes = group.counter("pushes");
        sentBytes = group.counter("sentBytes");
        receivedBytes = group.counter("receivedBytes");
        pullLatency = group.histogram("pullLatencyMicros", new DescriptiveStatisticsHistogram(HISTOGRAM_WINDOW));
        group.gauge("pendingExamples", () -> pending);
    }

    void onSend(ToServer message) {
        if (message instanceof ToServer.Pull pull) {
            pullNanos.enqueue(System.nanoTime());
            pull.keys().forEach(keys -> sentBytes.inc((long) keys.length * Long.BYTES));
        } else if (message instanceof ToServer.Fetch fetch) {
            pullNanos.enqueue(System.nanoTime());
            sentBytes.inc((long) fetch.keys().length * Long.BYTES);
        } else if (message instanceof ToServer.Push push) {
            pushes.inc();
            examples.inc(RunTotals.learned(push.examples(), push.metrics()));
            push.rows()
                    .forEach(rows -> sentBytes.inc(
                            (long) rows.keys().length * Long.BYTES + (long) rows.values().length * Float.BYTES));
        } else if (message instanceof ToServer.Store store) {
            pushes.inc();
            sentBytes.inc(
                    (long) store.keys().length * Long.BYTES + store.values().bytes());
        }
    }

    void onReceive(ToWorker message, int pendingExamples) {
        pending = pendingExamples;
        if (message instanceof ToWorker.Reply reply) {
            reply.values().forEach(values -> receivedBytes.inc((long) values.length * Float.BYTES));
        } else if (message instanceof ToWorker.Fetched reply) {
            reply.values().forEach(values -> receivedBytes.inc(values.bytes()));
        } else {
            return;
        }
        pullLatency.update((System.nanoTime() - pullNanos.dequeueLong()) / 1000);
    }
}
