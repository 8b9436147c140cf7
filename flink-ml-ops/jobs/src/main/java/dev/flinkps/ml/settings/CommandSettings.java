package dev.flinkps.ml.settings;

import static dev.flinkps.ml.spec.Setting.Trait.OF_ONE_START;
import static dev.flinkps.ml.spec.ValueType.ENTRIES;
import static dev.flinkps.ml.spec.ValueType.FLAG;
import static dev.flinkps.ml.spec.ValueType.count;
import static dev.flinkps.ml.spec.ValueType.repeated;
import static dev.flinkps.ml.spec.ValueType.text;

import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.SettingGroup;
import dev.flinkps.ml.spec.ValueType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The settings that say how {@code train} submits and follows its job. A Java job configures its own environment, and refuses them. */
public final class CommandSettings {
    private static final SettingGroup GROUP = new SettingGroup(OF_ONE_START);

    public static final Setting<String> TEST =
            GROUP.add("test", text("PATH"), "Held-out data, to report the model's quality on.");
    public static final Setting<Integer> TOP =
            GROUP.add("top", count(1, 10_000), 20, "For two-tower, `test` judges so many of each user's best items.");
    public static final Setting<Path> REPORT = GROUP.add(
            "report",
            ValueType.parsed("FILE", ValueType.Form.TEXT, "a path", Path::of),
            "Plot loss, AUC and throughput in one HTML file, renewed every ten seconds.");
    public static final Setting<Boolean> JSON = GROUP.add("json", FLAG, "Print the results as one JSON object.");
    public static final Setting<Duration> STOP_AFTER = GROUP.add(
            "stop-after", FlinkValues.DURATION, "Stop a stream after this long, and save the model, as Ctrl-C does.");
    public static final Setting<String> CLUSTER = GROUP.add(
            "cluster", text("HOST:PORT"), "Run on the Flink cluster with this REST address, not in this process.");
    public static final Setting<Boolean> DETACH =
            GROUP.add("detach", FLAG, "Submit the job to `cluster`, print its id, and return.");
    public static final Setting<List<String>> FLINK_SETTING =
            GROUP.add("D", ENTRIES, List.of(), "A setting of Flink for this job. It is never stored.");
    public static final Setting<List<String>> JAR =
            GROUP.add("jar", repeated("FILE"), List.of(), "A jar with your classes, sent along with the job.");
    public static final Setting<String> CHECKPOINT_DIR = GROUP.add(
            "checkpoint-dir",
            text("DIR"),
            "Keep checkpoints here, until the input has ended and the model is saved. A stream otherwise keeps them in OUTPUT.checkpoints, and the same command goes on from them.");
    public static final Setting<Duration> CHECKPOINT_INTERVAL = GROUP.add(
            "checkpoint-interval",
            FlinkValues.DURATION.where(time -> time.toMillis() >= 10, "at least 10ms"),
            "Such as 200ms or 2s. With `checkpoint-dir` or a stream, the default is the cluster's, or else 10s.");
    public static final Setting<Boolean> RESUME = GROUP.add(
            "resume",
            FLAG,
            "Continue from the latest checkpoint in `checkpoint-dir`, or start afresh if there is none.");
    public static final Setting<String> FROM_SAVEPOINT = GROUP.add(
            "from-savepoint",
            text("PATH"),
            "Start from this savepoint or checkpoint, at any parallelism. With `resume`, only if there is no later one.");

    public static final List<Setting<?>> ALL = GROUP.settings();

    private CommandSettings() {}
}
