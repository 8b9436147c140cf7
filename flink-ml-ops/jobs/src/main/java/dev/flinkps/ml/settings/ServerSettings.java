package dev.flinkps.ml.settings;

import static dev.flinkps.ml.spec.Setting.Trait.KEPT_BY_RESTORE;
import static dev.flinkps.ml.spec.Setting.Trait.KEPT_BY_WARM_START;
import static dev.flinkps.ml.spec.Setting.Trait.OF_ONE_START;
import static dev.flinkps.ml.spec.ValueType.FLAG;
import static dev.flinkps.ml.spec.ValueType.count;

import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.SettingGroup;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.MemorySize;

/** The settings that size the loop, and bound what its servers hold. */
public final class ServerSettings {
    private static final SettingGroup GROUP = new SettingGroup();

    public static final Setting<Integer> WORKERS = GROUP.add(
            "workers",
            count(1, 128),
            "Subtasks that read and compute. The default is 2, and in a Java job the environment's parallelism.");
    public static final Setting<Integer> SERVERS = GROUP.add(
            "servers",
            count(1, 128),
            "Subtasks that hold the rows. The default is 2, and in a Java job as many as there are workers.");
    public static final Setting<MemorySize> CACHE_MEMORY = GROUP.add(
            "cache-memory",
            FlinkValues.SIZE,
            "Heap for each server's row cache, such as 64m. The other rows stay in RocksDB. The default is 128m, or in the command's own process an even share of a quarter of the heap, if that is more.",
            OF_ONE_START);
    public static final Setting<Boolean> NO_FAST_PULL = GROUP.add(
            "no-fast-pull", FLAG, "Serialize pulls also between a worker and a server in one process.", OF_ONE_START);
    public static final Setting<Boolean> RESET_SLOTS = GROUP.add(
            "reset-slots",
            FLAG,
            "Let a restore change the optimizer. Values and input positions stay, and the slots start afresh.",
            OF_ONE_START);
    public static final Setting<Integer> ADMIT_AFTER = GROUP.add(
            "admit-after",
            count(1, 1_000_000),
            1,
            "Learn a feature only once it has been seen so often.",
            KEPT_BY_RESTORE,
            KEPT_BY_WARM_START);
    public static final Setting<Duration> EVICT_AFTER = GROUP.add(
            "evict-after",
            FlinkValues.DURATION
                    .where(time -> time.toSeconds() >= 1 && time.toDays() <= 3650, "from 1s to 3650d")
                    .printedBy(time -> time.toSeconds() + "s"),
            "Forget a feature that has not been seen for this long, such as 30d.",
            KEPT_BY_RESTORE,
            KEPT_BY_WARM_START);

    public static final List<Setting<?>> ALL = GROUP.settings();

    private ServerSettings() {}
}
