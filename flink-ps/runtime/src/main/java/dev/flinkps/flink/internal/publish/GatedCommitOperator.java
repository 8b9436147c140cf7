package dev.flinkps.flink.internal.publish;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.SavedParts;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.job.PublishSettings;
import dev.flinkps.flink.internal.save.HeldClaim;
import dev.flinkps.flink.internal.save.ModelFiles;
import dev.flinkps.flink.internal.save.ModelSaver;
import dev.flinkps.flink.internal.task.Fatal;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Committer;
import dev.flinkps.internal.publish.Rollbacks;
import dev.flinkps.internal.publish.gate.Ledger;
import dev.flinkps.internal.publish.gate.Referee;
import dev.flinkps.publish.VersionInfo;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Saves the model of a loop with a gate, unless the last version, which has the same rows, is held back, or the run is rolled back. It gets the parts of all
 * versions, and so comes to the same verdicts as those who commit them.
 *
 * <p>The model's parts need no state. The last version's parts, the judge's too, come before any barrier that follows the model's.
 */
public final class GatedCommitOperator extends AbstractStreamOperator<Void>
        implements TwoInputStreamOperator<SavedParts, Addressed<byte[]>, Void> {
    private static final long serialVersionUID = 1L;

    private final String loop;
    private final ModelFiles files;
    private final PublishSettings settings;
    private final @Nullable Referee referee;
    private transient @Nullable ListState<byte[]> state;
    private transient @Nullable Ledger newest;
    private transient @Nullable Committer committer;
    private transient @Nullable ModelSaver saver;
    private transient long begun;
    private transient long judged;
    private transient boolean trainingEnded;

    public GatedCommitOperator(String loop, ModelFiles files, PublishSettings settings, @Nullable Referee referee) {
        this.settings = settings;
        this.loop = loop;
        this.files = files;
        this.referee = referee;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("gate", BytePrimitiveArraySerializer.INSTANCE));
        newest = Ledger.EMPTY;
        for (byte[] stored : state.get()) {
            Fatal.ifBadInput(() -> newest = Ledger.decode(stored));
        }
    }

    @Override
    public void open() throws Exception {
        if (referee != null) {
            referee.recall(requireNonNull(newest).best());
        }
        committer = referee == null ? new Committer() : new Committer(1, referee::rule);
        Fatal.ifBadInput(() -> saver = new ModelSaver(files, HeldClaim.holderOf(loop, getRuntimeContext())));
    }

    @Override
    public void processElement1(StreamRecord<SavedParts> record) throws IOException {
        Fatal.ifBadInput(() -> requireNonNull(saver).add(record.getValue()));
        Fatal.ifBadInput(this::saveIfDue);
    }

    @Override
    public void processElement2(StreamRecord<Addressed<byte[]>> record) throws IOException {
        trainingEnded |= record.getValue().target() == VersionRouter.END;
        if (record.getValue().target() >= 0) {
            Committer.Part part = VersionRouter.partOf(record.getValue());
            begun = Math.max(begun, part.content().number());
            requireNonNull(committer).add(part);
            for (Commit whole : committer.releaseAll()) {
                newest = Ledger.EMPTY.plus(whole);
                judged = whole.number();
            }
        }
        Fatal.ifBadInput(this::saveIfDue);
    }

    private void saveIfDue() throws IOException {
        ModelSaver model = requireNonNull(saver);
        if (trainingEnded && judged == begun && model.hasAllParts()) {
            Optional<VersionInfo> held = requireNonNull(newest).tally().newestIfHeldBack();
            if (held.isPresent()) {
                model.discard(String.join("; ", held.get().reasons()));
            } else if (settings.directory != null
                    && Rollbacks.reject(FlinkFolder.of(settings.directory), model.run())) {
                model.discard("its versions in " + settings.directory + " are rolled back");
            } else {
                model.save();
            }
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        Ledger ledger = requireNonNull(newest);
        requireNonNull(state).update(List.of((referee == null ? ledger : ledger.with(referee.best())).encode()));
    }

    @Override
    public void close() throws Exception {
        if (saver != null) {
            saver.close();
        }
        super.close();
    }
}
