package dev.flinkps.flink.internal.save;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.internal.SavedParts;
import dev.flinkps.flink.internal.task.Fatal;
import java.io.IOException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Saves the model once every server has written its parts.
 *
 * <p>It needs no state. A worker sends its last message to all servers on one side of any barrier, so they all report
 * on one side of it too.
 */
public final class CommitOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<SavedParts, Void> {
    private static final long serialVersionUID = 1L;

    private final String loop;
    private final ModelFiles files;
    private transient @Nullable ModelSaver saver;

    public CommitOperator(String loop, ModelFiles files) {
        this.loop = loop;
        this.files = files;
    }

    @Override
    public void open() throws Exception {
        Fatal.ifBadInput(() -> saver = new ModelSaver(files, HeldClaim.holderOf(loop, getRuntimeContext())));
    }

    @Override
    public void processElement(StreamRecord<SavedParts> record) throws IOException {
        ModelSaver model = requireNonNull(saver);
        Fatal.ifBadInput(() -> {
            model.add(record.getValue());
            if (model.hasAllParts()) {
                model.save();
            }
        });
    }

    @Override
    public void close() throws Exception {
        if (saver != null) {
            saver.close();
        }
        super.close();
    }
}
