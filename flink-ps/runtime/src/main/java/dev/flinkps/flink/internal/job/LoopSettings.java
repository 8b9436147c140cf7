package dev.flinkps.flink.internal.job;

import dev.flinkps.publish.Publishing;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The settings that {@link dev.flinkps.flink.ParameterServer} collects and documents. */
public final class LoopSettings {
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
    public @Nullable String slotSharingGroup;
    public RunId runId = RunId.random();
    public final Map<String, String> properties = new TreeMap<>();

    /** A loop adds operators after it has been built, while its builder may have moved on to the next. */
    public LoopSettings copy() {
        LoopSettings copy = new LoopSettings();
        copy.name = name;
        copy.workers = workers;
        copy.servers = servers;
        copy.shards = shards;
        copy.cacheBytes = cacheBytes;
        copy.lingerMillis = lingerMillis;
        copy.alignmentLimit = alignmentLimit;
        copy.warmStart = warmStart;
        copy.warmStartVersion = warmStartVersion;
        copy.output = output;
        copy.requiredMetric = requiredMetric;
        copy.trace = trace;
        copy.traceLimitBytes = traceLimitBytes;
        copy.publishing = publishing;
        copy.overwrite = overwrite;
        copy.fastPull = fastPull;
        copy.resetsSlots = resetsSlots;
        copy.slotSharingGroup = slotSharingGroup;
        copy.runId = runId;
        copy.properties.putAll(properties);
        return copy;
    }
}
