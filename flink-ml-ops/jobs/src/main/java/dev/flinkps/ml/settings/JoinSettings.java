package dev.flinkps.ml.settings;

import static dev.flinkps.ml.spec.Setting.Trait.FIXED;
import static dev.flinkps.ml.spec.ValueType.FLAG;
import static dev.flinkps.ml.spec.ValueType.NAMES;
import static dev.flinkps.ml.spec.ValueType.text;
import static dev.flinkps.ml.spec.ValueType.word;

import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.SettingGroup;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The settings for labels that come after their impressions. */
public final class JoinSettings {
    private static final SettingGroup GROUP = new SettingGroup();

    public static final Setting<String> LABELS = GROUP.add(
            "labels",
            text("PATH|TOPIC"),
            "Join the impressions in `data` with these clicks, by `id` and in event time.");
    public static final Setting<String> BACKFILL_LABELS = GROUP.add(
            "backfill-labels",
            text("PATH"),
            "The clicks that belong to `backfill`, which come before the topic `labels`.");
    public static final Setting<Map<String, Map<String, String>>> FEEDS = GROUP.add(
            "feeds",
            Feeds.TYPE,
            "For each of the `heads`, its own labels and window, and any of backfill-labels, label-format, label-columns, label-id, label-time and all-clicks. A file gives them under the head.");
    public static final Setting<String> TIME = GROUP.add(
            "time",
            text("COLUMN"),
            "When a record or a click happened, as ISO 8601 or as a time since 1970. In a join without `features`, the default is Kafka's timestamp. It is a feature only if `dates` names it too.",
            FIXED);
    public static final Setting<Duration> LABEL_WINDOW = GROUP.add(
            "label-window",
            FlinkValues.DURATION,
            Duration.ofMinutes(30),
            "How long after its impression a click counts.",
            FIXED);
    public static final Setting<String> LABEL_FORMAT = GROUP.add(
            "label-format",
            word("json", "csv", "parquet", "avro", "protobuf", "debezium-json"),
            "By default the first file's name decides. Otherwise it is csv with `label-columns`, and else json. A topic has the `format` of the impressions if that is avro, protobuf or debezium-json.");
    public static final Setting<List<String>> LABEL_COLUMNS =
            GROUP.add("label-columns", NAMES, "The names of the columns of `labels`, for CSV without a header.");
    public static final Setting<String> LABEL_ID = GROUP.add(
            "label-id", text("COLUMN"), "The impression's id in `labels`, if it has another name than `id`.", FIXED);
    public static final Setting<String> LABEL_TIME =
            GROUP.add("label-time", text("COLUMN"), "The time in `labels`, if it has another name than `time`.", FIXED);
    public static final Setting<Boolean> ALL_CLICKS = GROUP.add(
            "all-clicks", FLAG, "Each record in `labels` is a click, even if a column looks like a label.", FIXED);
    public static final Setting<Duration> OUT_OF_ORDER = GROUP.add(
            "out-of-order",
            FlinkValues.DURATION,
            "How far a record's time may lie behind those before it. By default it is a quarter of the window, or for `features` of the `step` and at least a second. Then the backlog of files or of `until-end` may have any order.");
    public static final Setting<Duration> IDLE_AFTER = GROUP.add(
            "idle-after",
            FlinkValues.DURATION,
            Duration.ofSeconds(30),
            "After so long without a record, a partition no longer holds the others back, unless it has had a steady flow.");
    public static final Setting<Duration> LABEL_WAIT = GROUP.add(
            "label-wait",
            FlinkValues.DURATION,
            Duration.ofHours(1),
            "How long impressions wait for a silent label feed, before they become dead letters.");
    public static final Setting<Duration> REMEMBER_IDS = GROUP.add(
            "remember-ids",
            FlinkValues.DURATION,
            "How long after its impression a repeat or a late click is recognized. The default is ten windows.");

    public static final List<Setting<?>> ALL = GROUP.settings();

    private JoinSettings() {}
}
