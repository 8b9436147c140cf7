package dev.flinkps.cli.internal.resume;

import dev.flinkps.metric.Epoch;
import java.io.IOException;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;

/**
 * Writes a file when a first checkpoint has completed. A run with a model and no checkpoint has either finished, and Flink has deleted
 * them, or was killed before any, and so before its versions and predictions were committed. This file tells which.
 */
public final class CheckpointMark implements FlatMapFunction<Epoch, Void>, CheckpointListener {
    private static final long serialVersionUID = 1L;

    private final Path file;
    private boolean written;

    private CheckpointMark(Path file) {
        this.file = file;
    }

    /** It reads the epochs only so as to run for as long as the servers do. */
    public static void addTo(DataStream<Epoch> epochs, Path file) {
        epochs.flatMap(new CheckpointMark(file), Types.VOID)
                .name("checkpoint mark")
                .uid("checkpoint-mark")
                .setParallelism(1)
                .disableChaining();
    }

    @Override
    public void flatMap(Epoch epoch, Collector<Void> none) {}

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws IOException {
        if (!written) {
            file.getFileSystem().create(file, FileSystem.WriteMode.OVERWRITE).close();
            written = true;
        }
    }
}
