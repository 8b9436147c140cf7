package dev.flinkps.internal.data;

import dev.flinkps.data.Dataset;
import dev.flinkps.metric.MetricRecorder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a list of positions in a dataset to their ends, one after the other. */
public final class ShareReader<I> implements AutoCloseable {
    private final Dataset<I> dataset;
    private final MetricRecorder metrics;
    private final ArrayDeque<byte[]> waiting = new ArrayDeque<>();
    private Dataset.@Nullable Reader<I> current;

    public ShareReader(Dataset<I> dataset, MetricRecorder metrics) {
        this.dataset = dataset;
        this.metrics = metrics;
    }

    public void addPositions(List<byte[]> positions) {
        waiting.addAll(positions);
    }

    public void addShare(int worker, int workers, int epoch) {
        addPositions(dataset.share(worker, workers, epoch));
    }

    /** The next example, or null when all positions are read. */
    public @Nullable I next() {
        try {
            while (current != null || !waiting.isEmpty()) {
                if (current == null) {
                    current = dataset.open(waiting.remove(), metrics);
                }
                I example = current.next();
                if (example != null) {
                    return example;
                }
                current.close();
                current = null;
            }
            return null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<byte[]> positions() {
        List<byte[]> positions = new ArrayList<>(waiting);
        if (current != null) {
            positions.add(0, current.position());
        }
        return positions;
    }

    /** Gives up what is left to read. */
    @Override
    public void close() {
        waiting.clear();
        Dataset.Reader<I> open = current;
        current = null;
        try {
            if (open != null) {
                open.close();
            }
            dataset.release();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
