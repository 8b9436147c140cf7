package dev.flinkps.ml.settings;

import static dev.flinkps.ml.spec.Setting.Trait.FIXED;
import static dev.flinkps.ml.spec.Setting.Trait.KEPT_BY_RESTORE;
import static dev.flinkps.ml.spec.Setting.Trait.OF_ONE_START;
import static dev.flinkps.ml.spec.Setting.Trait.SETTLED;
import static dev.flinkps.ml.spec.ValueType.ENTRIES;
import static dev.flinkps.ml.spec.ValueType.FLAG;
import static dev.flinkps.ml.spec.ValueType.constant;
import static dev.flinkps.ml.spec.ValueType.text;
import static dev.flinkps.ml.spec.ValueType.word;

import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.SettingGroup;
import dev.flinkps.ml.spec.ValueType;
import java.time.Duration;
import java.util.List;

/** The settings that say where a job's records come from, and which model it starts from. */
public final class InputSettings {
    /** How the workers share files. */
    public enum Split {
        BYTES,
        RECORDS,
        EVENLY
    }

    private static final SettingGroup GROUP = new SettingGroup();

    public static final Setting<String> DATA = GROUP.add(
            "data",
            text("PATH"),
            "A file, plain or compressed, or a folder of them. Training also takes kafka://HOST:PORT/TOPIC. Records may be up to 16 MiB.");
    public static final Setting<String> ON_BAD_LINE = GROUP.add(
            "on-bad-line", word("fail", "skip"), "fail", "In files, stop at a bad line, or count and skip it.");
    public static final Setting<Split> SPLIT = GROUP.add(
            "split",
            constant(Split.class),
            "How the workers share a file of 64 MiB or more: by byte ranges, which is the default, or record by record, which gives the same model however the file was saved. With evenly, the default for files that are sorted by their label, all workers also share each small file.",
            KEPT_BY_RESTORE,
            FIXED);
    public static final Setting<Boolean> WATCH =
            GROUP.add("watch", FLAG, "Go on learning from the files that appear in the folder `data`.");
    public static final Setting<Boolean> UNTIL_END =
            GROUP.add("until-end", FLAG, "End at the offsets that the Kafka topic has now.", FIXED);
    public static final Setting<String> FROM = GROUP.add(
            "from",
            text("WHEN"),
            "earliest",
            "Where a new run starts in the Kafka topic: earliest, latest, or a time such as 2026-03-01T12:00:00Z.");
    public static final Setting<String> BACKFILL = GROUP.add(
            "backfill",
            text("PATH"),
            "Learn these files first, and then the topic from where they end. The two may overlap. It needs `time`.");
    public static final Setting<Duration> BACKFILL_GAP = GROUP.add(
            "backfill-gap",
            FlinkValues.DURATION,
            "The longest time between the end of `backfill` and the start of its topic. The default is three times the longest pause near the files' end.");
    public static final Setting<List<String>> SEAMS = GROUP.add(
            "seams",
            ENTRIES,
            List.of(),
            "For each topic with a backfill: its files, and the records that those have.",
            KEPT_BY_RESTORE,
            SETTLED);
    public static final Setting<Duration> LINGER = GROUP.add(
            "linger",
            FlinkValues.DURATION.where(time -> time.toMillis() >= 2, "at least 2ms"),
            "The longest that an example of a stream waits for its batch to fill. The default is 20ms, and 5s for two-tower.");
    public static final Setting<List<String>> KAFKA_PROPERTY = GROUP.add(
            "kafka-property",
            ENTRIES,
            List.of(),
            "A setting for Kafka's clients, such as for SASL. It is never stored.",
            OF_ONE_START);
    public static final Setting<String> SCHEMA_REGISTRY = GROUP.add(
            "schema-registry",
            text("URL"),
            "Has the schemas of the topics' Avro and Protobuf records. Give its credentials as `kafka-property` basic.auth.user.info=USER:PASSWORD.",
            KEPT_BY_RESTORE);
    public static final Setting<List<String>> DIRECTORIES = GROUP.add(
            "directories",
            ValueType.repeated("DIR"),
            List.of(),
            "Where a run that publishes or learns from a stream has its model and its versions, so that forget finds both.",
            SETTLED);
    public static final Setting<List<String>> BIAS_SHIFT = GROUP.add(
            "bias-shift",
            ValueType.NAMES,
            "For each margin, what the bias has taken over from the columns that resumes have dropped.",
            KEPT_BY_RESTORE,
            SETTLED);
    public static final Setting<Boolean> TEXT_KEYS = GROUP.add(
            "text-keys",
            FLAG,
            "The join reads Kafka's keys as text, as it did for the impressions in its checkpoint.",
            KEPT_BY_RESTORE,
            SETTLED);
    public static final Setting<String> WARM_START = GROUP.add(
            "warm-start",
            text("DIR"),
            "Continue from a saved model, or from the version that a directory of versions serves.");
    public static final Setting<Long> WARM_START_VERSION = GROUP.add(
            "warm-start-version",
            FlinkValues.VERSION_NUMBER,
            "Take this published version of `warm-start`, even if it was held back.");

    public static final List<Setting<?>> ALL = GROUP.settings();

    private InputSettings() {}
}
