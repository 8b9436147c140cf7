package dev.flinkps.ml.settings;

import static dev.flinkps.ml.spec.Setting.Trait.OF_ONE_START;
import static dev.flinkps.ml.spec.ValueType.FLAG;
import static dev.flinkps.ml.spec.ValueType.NUMBER;
import static dev.flinkps.ml.spec.ValueType.count;
import static dev.flinkps.ml.spec.ValueType.repeated;
import static dev.flinkps.ml.spec.ValueType.text;

import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.SettingGroup;
import java.time.Duration;
import java.util.List;

/** The settings that say where and when a job publishes versions, and what those must show before readers get them. */
public final class PublishSettings {
    private static final SettingGroup GROUP = new SettingGroup();

    public static final Setting<List<String>> PUBLISH = GROUP.add(
            "publish",
            repeated("TOPIC|DIR"),
            List.of(),
            "Publish versions of the model to kafka://HOST:PORT/TOPIC, to a directory, or to one of each.");
    public static final Setting<String> PUBLISH_EVERY = GROUP.add(
            "publish-every",
            text("WHEN"),
            "Such as 100rounds, 1epoch or 30s. The default is 1epoch for files, and 10s for a stream.");
    public static final Setting<Integer> KEEP = GROUP.add(
            "keep", count(1, 100_000), 10, "The newest versions that a directory keeps, and as many that passed.");
    public static final Setting<Duration> KEEP_FOR = GROUP.add(
            "keep-for",
            FlinkValues.DURATION,
            Duration.ofDays(1),
            "Also keep older versions to roll back to, for this long: one a minute, after 15 minutes one an hour, and after two days one a day.");
    public static final Setting<Integer> FULL_EVERY = GROUP.add(
            "full-every",
            count(1, Integer.MAX_VALUE),
            "Make one version in so many a full snapshot. The default is 100 with Kafka, and otherwise only the first.");
    public static final Setting<Boolean> HALF_PRECISION = GROUP.add(
            "half-precision",
            FLAG,
            "Round the embeddings in versions to 16 bits, which nearly halves them. The saved model keeps 32.");
    public static final Setting<Range> GATE = GROUP.add(
            "gate",
            Range.TYPE,
            "Hold back a version whose progressive loss, since the version before, is outside these limits.");
    public static final Setting<String> GATE_DATA = GROUP.add(
            "gate-data",
            text("PATH"),
            "Labelled examples that are not learned, up to 128 MiB in memory. Hold back a version whose loss on them is too far above the best so far.");
    public static final Setting<Double> GATE_TOLERANCE = GROUP.add(
            "gate-tolerance",
            NUMBER.where(share -> share >= 0 && share <= 1, "from 0 to 1, such as 0.05 for 5%"),
            0.05,
            "How far above the best that loss may be, as a share of it.");
    public static final Setting<Range> GATE_LOSS = GROUP.add(
            "gate-loss",
            Range.TYPE,
            "Fixed limits for the loss on `gate-data`, which also hold for the first version.");
    public static final Setting<Range> GATE_SCORE = GROUP.add(
            "gate-score",
            Range.TYPE,
            "Limits for the mean score on `gate-data`, such as 0.02:0.05 around the usual click rate.");
    public static final Setting<Boolean> NO_GATE = GROUP.add(
            "no-gate",
            FLAG,
            "Publish every version, and save the model, whatever the labels and the loss are. This holds for one start.",
            OF_ONE_START);
    public static final Setting<Boolean> RESET_GATE = GROUP.add(
            "reset-gate",
            FLAG,
            "Drop the gate's rules that an earlier start had. Otherwise they are kept.",
            OF_ONE_START);
    public static final Setting<Long> ACCEPT_VERSION = GROUP.add(
            "accept-version",
            FlinkValues.VERSION_NUMBER,
            "When a stream goes on, the change in the labels for which this version was held back is real, so take them as usual from now on.",
            OF_ONE_START);

    public static final List<Setting<?>> ALL = GROUP.settings();

    /** A later start keeps these, from its checkpoint or from the newest version in its destination. */
    public static final List<Setting<?>> GATE_RULES = List.of(GATE, GATE_DATA, GATE_TOLERANCE, GATE_LOSS, GATE_SCORE);

    private PublishSettings() {}
}
