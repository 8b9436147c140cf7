package dev.flinkps.flink.internal.save;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.internal.SavedParts;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.model.Manifest;
import java.io.IOException;
import java.util.List;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the claim on the model's directory, and gathers the parts that the servers have written there. */
public final class ModelSaver implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ModelSaver.class);

    private final ModelFiles files;
    private final Folder folder;
    private final HeldClaim held;
    private final TreeMap<Integer, SavedParts> byServer = new TreeMap<>();

    public ModelSaver(ModelFiles files, String holder) throws IOException, InterruptedException {
        this.files = files;
        folder = FlinkFolder.of(requireNonNull(files.output()));
        held = new HeldClaim(folder, "model", holder);
    }

    public void add(SavedParts parts) throws IOException {
        if (parts.isOpening()) {
            files.commit().checkAllowed(folder, parts.run());
        } else {
            byServer.put(parts.server(), parts);
        }
    }

    public boolean hasAllParts() {
        return !byServer.isEmpty() && byServer.size() == first().servers();
    }

    /** To be asked once it {@link #hasAllParts}. */
    public String run() {
        return first().run();
    }

    private SavedParts first() {
        return byServer.firstEntry().getValue();
    }

    private List<Manifest.Table> pieces() {
        return byServer.values().stream()
                .flatMap(saved -> saved.tables().stream())
                .toList();
    }

    /** Writes the manifest, unless training has not recorded the metric that the loop requires. */
    public void save() throws IOException {
        String required = files.requiredMetric();
        if (!required.isEmpty() && first().progress().metrics().count(required) == 0) {
            discard("training has not recorded " + required);
        } else {
            files.commit().commit(folder, held.claim, first().run(), pieces(), first().progress());
            byServer.clear();
        }
    }

    /** Leaves the directory as it was. The job goes on to its end, so that its savepoint and its other outputs are still committed. */
    public void discard(String reason) throws IOException {
        LOG.warn("No model is saved in {}: {}.", folder.location(), reason);
        for (Manifest.Table piece : pieces()) {
            for (Manifest.Part part : piece.parts()) {
                folder.delete(part.file());
            }
        }
        byServer.clear();
    }

    @Override
    public void close() {
        held.close();
    }
}
