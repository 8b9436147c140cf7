package dev.flinkps.ml.internal.features;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows beside the published versions as they change, and beside the saved model when the job ends. It has no state and waits for no
 * checkpoint: a restored job sends all rows again, and then computes the same changes.
 */
final class TableOperator extends AbstractStreamOperator<Void> implements OneInputStreamOperator<Block, Void> {
    private static final long serialVersionUID = 1L;

    private final FeatureStream.Tables tables;
    private transient @Nullable List<TableWriter> published;
    private transient @Nullable TableWriter saved;

    TableOperator(FeatureStream.Tables tables) {
        this.tables = tables;
    }

    @Override
    public void open() throws IOException {
        published = new ArrayList<>();
        for (FeatureStream.Place place : tables.published()) {
            published.add(new TableWriter(place.open()));
        }
    }

    @Override
    public void processElement(StreamRecord<Block> record) throws IOException {
        for (TableWriter writer : requireNonNull(published)) {
            writer.add(record.getValue());
        }
        FeatureStream.Place place = tables.saved();
        if (place != null && (TableWriter.signsOf(record.getValue()) & RowFeed.LAST) != 0) {
            saved = saved == null ? new TableWriter(place.open()) : saved;
            saved.add(record.getValue());
        }
    }

    @Override
    public void finish() throws IOException {
        for (TableWriter writer : requireNonNull(published)) {
            writer.flush();
        }
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(published);
        IOUtils.closeAll(saved);
        super.close();
    }
}
