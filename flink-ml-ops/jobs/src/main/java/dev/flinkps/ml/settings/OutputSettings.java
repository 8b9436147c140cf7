package dev.flinkps.ml.settings;

import static dev.flinkps.ml.spec.Setting.Trait.OF_ONE_START;
import static dev.flinkps.ml.spec.ValueType.FLAG;
import static dev.flinkps.ml.spec.ValueType.count;
import static dev.flinkps.ml.spec.ValueType.text;

import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.SettingGroup;
import dev.flinkps.ml.spec.ValueType;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.MemorySize;

/** The settings that say what a job writes, apart from its versions. */
public final class OutputSettings {
    private static final SettingGroup GROUP = new SettingGroup(OF_ONE_START);

    public static final Setting<String> OUTPUT = GROUP.add("output", text("DIR"), "Where to save the model.");
    public static final Setting<Boolean> OVERWRITE = GROUP.add(
            "overwrite",
            FLAG,
            "Replace a model that is already in `output`, a trace in `record`, and another run's versions in `publish`.");
    public static final Setting<String> PREDICTIONS = GROUP.add(
            "predictions",
            text("TOPIC|DIR"),
            "Write each example's id and score, as JSON and exactly once, to kafka://HOST:PORT/TOPIC or a folder.");
    public static final Setting<String> DEAD_LETTERS = GROUP.add(
            "dead-letters",
            text("TOPIC|DIR"),
            "Likewise for bad records, with the reason. Otherwise they are only counted.");
    public static final Setting<Integer> WINDOW = GROUP.add(
            "window",
            count(10, 1_000_000),
            1000,
            "Labelled examples for each figure of the report and of a stream's metrics.");
    public static final Setting<Path> RECORD = GROUP.add(
            "record",
            ValueType.parsed("FILE", ValueType.Form.TEXT, "a path", Path::of),
            "Write a trace, from which replay repeats this run bit for bit.");
    public static final Setting<MemorySize> RECORD_LIMIT = GROUP.add(
            "record-limit",
            FlinkValues.SIZE,
            "The size at which the trace ends, while training goes on. The default is 16g.");

    public static final List<Setting<?>> ALL = GROUP.settings();

    private OutputSettings() {}
}
