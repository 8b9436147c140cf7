package dev.flinkps.flink.internal;

import static java.util.Objects.requireNonNull;

import dev.flinkps.internal.model.Folder;
import dev.flinkps.internal.model.Manifest;
import java.io.IOException;
import java.util.List;
import java.util.TreeMap;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Writes the manifest once every server has written its parts.
 *
 * <p>It needs no state. A worker sends its last message to all servers on one side of any barrier, so they all report
 * on one side of it too.
 */
final class CommitOperator extends AbstractStreamOperator<Void> implements OneInputStreamOperator<SavedParts, Void> {
    private static final long serialVersionUID = 1L;

    private final ModelFiles files;
    private final TreeMap<Integer, SavedParts> byServer = new TreeMap<>();

    CommitOperator(ModelFiles files) {
        this.files = files;
    }

    @Override
    public void processElement(StreamRecord<SavedParts> record) throws IOException {
        byServer.put(record.getValue().server(), record.getValue());
        if (byServer.size() == record.getValue().servers()) {
            List<Manifest.Table> pieces = byServer.values().stream()
                    .flatMap(saved -> saved.tables().stream())
                    .toList();
            Folder folder = FlinkFolder.of(requireNonNull(files.output()));
            Fatal.ifBadInput(() -> files.commit()
                    .commit(folder, pieces, byServer.firstEntry().getValue().progress()));
        }
    }
}
