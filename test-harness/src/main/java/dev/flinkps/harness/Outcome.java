package dev.flinkps.harness;

import dev.flinkps.metric.Progress;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;

/** How a simulated, real or replayed run ended. */
public final class Outcome<O> {
    private final ModelRows rows;
    private final Progress progress;
    private final List<O> outputs;
    private final int crashes;
    private List<ModelVersion> versions = List.of();

    Outcome(ModelRows rows, Progress progress, List<O> outputs, int crashes) {
        this.rows = rows;
        this.progress = progress;
        this.outputs = Collections.unmodifiableList(new ArrayList<>(outputs));
        this.crashes = crashes;
    }

    /** The values of a row. Fails if it was never pushed to. */
    public float[] row(String table, long key) {
        return rows.row(table, key);
    }

    /** The values of every row that was pushed to, by key. */
    public SortedMap<Long, float[]> rows(String table) {
        return Collections.unmodifiableSortedMap(rows.table(table));
    }

    /** What {@link Model#sha256} gives for this model. */
    public String modelSha256() {
        return rows.sha256();
    }

    Outcome<O> with(List<ModelVersion> seen) {
        versions = List.copyOf(seen);
        return this;
    }

    /** What the reader of a simulation that publishes has seen, in order. */
    public List<ModelVersion> versions() {
        return versions;
    }

    public Progress progress() {
        return progress;
    }

    /** What the workers emitted, as an exactly-once sink would hold it. The order between workers is arbitrary. */
    public List<O> outputs() {
        return outputs;
    }

    /** How often the job crashed or was stopped, and then restored. */
    public int crashes() {
        return crashes;
    }
}
