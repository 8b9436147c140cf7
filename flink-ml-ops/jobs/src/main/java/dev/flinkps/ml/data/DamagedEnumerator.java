package dev.flinkps.ml.data;

import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.jspecify.annotations.Nullable;

/** Fails the job once it runs. Flink only logs an exception while it first restores an enumerator, and then waits for ever. */
final class DamagedEnumerator<S extends SourceSplit, C> implements SplitEnumerator<S, C> {
    @Override
    public void start() {}

    @Override
    public void addReader(int subtask) {
        throw Checksummed.damage(null);
    }

    @Override
    public C snapshotState(long checkpoint) {
        throw Checksummed.damage(null);
    }

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<S> splits, int subtask) {}

    @Override
    public void close() {}
}
