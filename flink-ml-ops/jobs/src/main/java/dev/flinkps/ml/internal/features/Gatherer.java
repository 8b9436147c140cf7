package dev.flinkps.ml.internal.features;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.queue.Entry;
import java.io.IOException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/** Follows a feed, and gathers its entries into blocks for the {@link IdStage}s. */
final class Gatherer extends AbstractStreamOperator<Block> implements OneInputStreamOperator<byte[], Block> {
    private static final long serialVersionUID = 1L;

    private transient @Nullable Outbox outbox;

    @Override
    public void open() {
        outbox = new Outbox(block -> output.collect(new StreamRecord<>(block)));
    }

    @Override
    public void processElement(StreamRecord<byte[]> record) throws IOException {
        // An empty one stands for a label that only moves its feed's time.
        if (record.getValue().length > 0) {
            Entry entry = new Entry(record.getValue(), 0);
            requireNonNull(outbox).send(IdStage.shardOf(entry), entry);
        }
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
        finish();
        super.processWatermark(mark);
    }

    @Override
    public void processWatermarkStatus(WatermarkStatus status) throws Exception {
        finish();
        super.processWatermarkStatus(status);
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
        finish();
    }

    @Override
    public void finish() {
        if (outbox != null) {
            outbox.flush();
        }
    }
}
