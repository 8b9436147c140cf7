package dev.flinkps.ml.learn;

import static dev.flinkps.ml.spec.Setting.Trait.FIXED;
import static dev.flinkps.ml.spec.Setting.Trait.FOR_FILES;
import static dev.flinkps.ml.spec.Setting.Trait.KEPT_BY_WARM_START;
import static dev.flinkps.ml.spec.ValueType.FLAG;
import static dev.flinkps.ml.spec.ValueType.NUMBER;
import static dev.flinkps.ml.spec.ValueType.SWITCH;
import static dev.flinkps.ml.spec.ValueType.constant;
import static dev.flinkps.ml.spec.ValueType.count;
import static dev.flinkps.ml.spec.ValueType.text;

import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.SettingGroup;
import dev.flinkps.ml.spec.ValueType;
import dev.flinkps.worker.Consistency;
import java.util.List;

/** The settings that say how a model goes through its data. */
public final class ScheduleSettings {
    /** How the workers get their rows. */
    public enum Strategy {
        PS,
        JOIN,
        BROADCAST
    }

    private static final SettingGroup GROUP = new SettingGroup(Setting.Trait.KEPT_BY_RESTORE);

    public static final Setting<Integer> EPOCHS = GROUP.add(
            "epochs",
            count(1, 1_000_000),
            "Passes over the data. The default is 1 for logistic, 5 for pa, 10 for softmax and two-tower (5 with a history), 20 for mf, 30 for linear, and 100 by join. fm, ffm, deepfm and dcn hold examples out, and keep the best of up to 30.",
            KEPT_BY_WARM_START,
            FOR_FILES,
            FIXED);
    public static final Setting<Integer> BATCH_SIZE = GROUP.add(
            "batch-size",
            count(1, 1 << 20),
            "Examples for each worker and round. The default is 128, which in bsp with ftrl or adagrad grows as far as 16384. With embeddings it grows to 1024 for two workers, and is 512 for two-tower. Small files and many workers get less.",
            KEPT_BY_WARM_START);
    public static final Setting<Integer> FIRST_BATCH_SIZE = GROUP.add(
            "first-batch-size",
            count(1, 1 << 20),
            "Start with batches of this size, and double them over every 32 rounds up to `batch-size`. By default, damped rounds of over 2048 examples start at 256, and others at their full size.",
            KEPT_BY_WARM_START);
    public static final Setting<Consistency> CONSISTENCY = GROUP.add(
            "consistency",
            ValueType.parsed("MODE", ValueType.Form.TEXT, "bsp, ssp:K (such as ssp:2) or async", Consistency::parse),
            Consistency.synchronous(),
            "bsp is synchronous and reproducible, ssp:K lets reads lag by K rounds, and async never waits.",
            KEPT_BY_WARM_START);
    public static final Setting<Strategy> STRATEGY = GROUP.add(
            "strategy",
            constant(Strategy.class),
            Strategy.PS,
            "Logistic and linear on files can also make one update an epoch, by join, or by full broadcast to compare with.",
            KEPT_BY_WARM_START,
            FOR_FILES,
            FIXED);
    public static final Setting<Boolean> SHUFFLE = GROUP.add(
            "shuffle",
            SWITCH,
            "Give each epoch another order, through a temporary file. It is the default for several epochs, and for files that are sorted by their label.",
            KEPT_BY_WARM_START,
            FOR_FILES,
            FIXED);
    public static final Setting<String> VALIDATION =
            GROUP.add("validation", text("PATH"), "Held-out data, scored at the end of each epoch.", FIXED);
    public static final Setting<Integer> HOLD_OUT = GROUP.add(
            "hold-out", count(2, 1_000_000), "Use about one record in so many for validation, and do not learn it.");
    public static final Setting<Integer> PATIENCE = GROUP.add(
            "patience",
            count(1, 99),
            "Stop when the validation loss has had no new low for so many epochs, and save the best epoch.");
    public static final Setting<Boolean> KEEP_LAST =
            GROUP.add("keep-last", FLAG, "With `patience`, save the last epoch's model, and not the best.");
    public static final Setting<Double> NEGATIVE_RATE = GROUP.add(
            "negative-rate",
            NUMBER.where(share -> share >= 1e-6 && share <= 1, "from 0.000001 to 1"),
            1.0,
            "Learn all positives, but only this share of the negatives, such as 0.1. The model's scores stay those of all examples.",
            FIXED);

    public static final List<Setting<?>> ALL = GROUP.settings();

    private ScheduleSettings() {}
}
