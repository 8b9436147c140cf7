package dev.flinkps.flink.internal.job;

import dev.flinkps.publish.Publishing;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The settings that {@link dev.flinkps.flink.ParameterServer} collects and documents. */
public final class LoopSettings implements Cloneable {
    /** Flink's limit on key groups and subtasks. */
    public static final int MAX_PARALLELISM = 1 << 15;

    public String name = "flink-ps";
    public int workers = 1;
    public int servers = 1;
    public int shards = 128;
    public long cacheBytes = 128 << 20;
    /** Zero where the user has not chosen. */
    public long lingerMillis;

    public int alignmentLimit = 500_000;
    public @Nullable String warmStart;
    /** Zero unless a published version is named. */
    public long warmStartVersion;

    public @Nullable String output;
    /** Empty if the model is saved whatever training has recorded. */
    public String requiredMetric = "";

    public @Nullable String trace;
    public long traceLimitBytes = 16L << 30;
    public @Nullable Publishing publishing;
    public boolean overwrite;
    public boolean fastPull = true;
    public boolean resetsSlots;
    /** By table, what the row of key 0 is to have gained in all restores together. */
    public final Map<String, float[]> shifts = new TreeMap<>();

    public @Nullable String slotSharingGroup;
    public RunId runId = RunId.random();
    public Map<String, String> properties = new TreeMap<>();

    /** A loop adds operators after it has been built, while its builder may have moved on to the next. */
    public LoopSettings copy() {
        try {
            LoopSettings copy = (LoopSettings) clone();
            copy.properties = new TreeMap<>(properties);
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
