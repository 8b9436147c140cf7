package dev.flinkps.ml.data;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;

/** A connector's reader, which can also signal {@link Arrival#END}. */
@SuppressWarnings("try") // Flink declares close.
class ForwardingReader<S extends SourceSplit> implements SourceReader<Arrival, S> {
    private final SourceReader<Arrival, S> reader;
    private final boolean signalsEnd;

    ForwardingReader(SourceReader<Arrival, S> reader, boolean signalsEnd) {
        this.reader = reader;
        this.signalsEnd = signalsEnd;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Arrival> output) throws Exception {
        InputStatus status = reader.pollNext(output);
        if (signalsEnd && status == InputStatus.END_OF_INPUT) {
            output.collect(Arrival.END);
        }
        return status;
    }

    @Override
    public void start() {
        reader.start();
    }

    @Override
    public List<S> snapshotState(long checkpoint) {
        return reader.snapshotState(checkpoint);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return reader.isAvailable();
    }

    @Override
    public void addSplits(List<S> splits) {
        reader.addSplits(splits);
    }

    @Override
    public void notifyNoMoreSplits() {
        reader.notifyNoMoreSplits();
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        reader.notifyCheckpointComplete(checkpoint);
    }

    @Override
    public void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
        reader.pauseOrResumeSplits(toPause, toResume);
    }

    @Override
    public void close() throws Exception {
        reader.close();
    }
}
