package dev.flinkps.harness;

import dev.flinkps.harness.internal.check.Ending;
import dev.flinkps.metric.Progress;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;

/** How a simulated, real or replayed run ended. */
public final class Outcome<O> {
    private final Ending<O> ending;

    Outcome(Ending<O> ending) {
        this.ending = ending;
    }

    /** The values of a row. Fails if it was never pushed to. */
    public float[] row(String table, long key) {
        return ending.rows().row(table, key);
    }

    /** The values of every row that was pushed to, by key. */
    public SortedMap<Long, float[]> rows(String table) {
        return Collections.unmodifiableSortedMap(ending.rows().table(table));
    }

    /** What {@link Model#sha256} gives for this model. */
    public String modelSha256() {
        return ending.rows().sha256();
    }

    /** What the reader of a simulation that publishes has seen, in order. */
    public List<ModelVersion> versions() {
        return ending.versions();
    }

    public Progress progress() {
        return ending.progress();
    }

    /** What the workers emitted, as an exactly-once sink would hold it. The order between workers is arbitrary. */
    public List<O> outputs() {
        return ending.outputs();
    }

    /** How often the job crashed or was stopped, and then restored. */
    public int crashes() {
        return ending.crashes();
    }
}
