package dev.flinkps.flink.internal.save;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.internal.SavedParts;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.task.Fatal;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.model.Manifest;
import java.io.IOException;
import java.util.List;
import java.util.TreeMap;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Holds the claim on the model's directory, and writes the manifest once every server has written its parts.
 *
 * <p>It needs no state. A worker sends its last message to all servers on one side of any barrier, so they all report
 * on one side of it too.
 */
public final class CommitOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<SavedParts, Void> {
    private static final long serialVersionUID = 1L;

    private final String loop;
    private final ModelFiles files;
    private final TreeMap<Integer, SavedParts> byServer = new TreeMap<>();
    private transient @Nullable HeldClaim held;

    public CommitOperator(String loop, ModelFiles files) {
        this.loop = loop;
        this.files = files;
    }

    private Folder folder() {
        return FlinkFolder.of(requireNonNull(files.output()));
    }

    @Override
    public void open() throws Exception {
        Fatal.ifBadInput(() -> held = new HeldClaim(folder(), "model", HeldClaim.holderOf(loop, getRuntimeContext())));
    }

    @Override
    public void processElement(StreamRecord<SavedParts> record) throws IOException {
        Fatal.ifBadInput(() -> take(record.getValue()));
    }

    private void take(SavedParts parts) throws IOException {
        if (parts.isOpening()) {
            files.commit().checkAllowed(folder(), parts.run());
            return;
        }
        byServer.put(parts.server(), parts);
        if (byServer.size() == parts.servers()) {
            List<Manifest.Table> pieces = byServer.values().stream()
                    .flatMap(saved -> saved.tables().stream())
                    .toList();
            SavedParts first = byServer.firstEntry().getValue();
            files.commit().commit(folder(), requireNonNull(held).claim, first.run(), pieces, first.progress());
        }
    }

    @Override
    public void close() throws Exception {
        if (held != null) {
            held.close();
        }
        super.close();
    }
}
