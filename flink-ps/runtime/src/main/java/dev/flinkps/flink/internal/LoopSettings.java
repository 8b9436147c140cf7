package dev.flinkps.flink.internal;

import dev.flinkps.publish.Publishing;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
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
    public @Nullable String output;
    public @Nullable String trace;
    public @Nullable Publishing publishing;
    public boolean overwrite;
    public boolean fastPull = true;
    public String runId = UUID.randomUUID().toString();
    public final Map<String, String> properties = new TreeMap<>();
}
