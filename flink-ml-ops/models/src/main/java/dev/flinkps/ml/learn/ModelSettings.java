package dev.flinkps.ml.learn;

import static dev.flinkps.ml.spec.Setting.Trait.FIXED;
import static dev.flinkps.ml.spec.Setting.Trait.SETTLED;
import static dev.flinkps.ml.spec.ValueType.FLAG;
import static dev.flinkps.ml.spec.ValueType.NOT_NEGATIVE;
import static dev.flinkps.ml.spec.ValueType.NUMBER;
import static dev.flinkps.ml.spec.ValueType.POSITIVE;
import static dev.flinkps.ml.spec.ValueType.SIZES;
import static dev.flinkps.ml.spec.ValueType.SWITCH;
import static dev.flinkps.ml.spec.ValueType.WHOLE;
import static dev.flinkps.ml.spec.ValueType.constant;
import static dev.flinkps.ml.spec.ValueType.count;
import static dev.flinkps.ml.spec.ValueType.text;

import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.SettingGroup;
import dev.flinkps.ml.spec.ValueType;
import java.util.List;
import java.util.Locale;

/** The settings that choose the model and its optimizer. */
public final class ModelSettings {
    private static final SettingGroup GROUP =
            new SettingGroup(Setting.Trait.KEPT_BY_RESTORE, Setting.Trait.KEPT_BY_WARM_START);

    public static final Setting<ModelKind> MODEL =
            GROUP.add("model", constant(ModelKind.class), ModelKind.LOGISTIC, "What is learned.", FIXED);
    public static final Setting<Optimizer> OPTIMIZER = GROUP.add(
            "optimizer",
            constant(Optimizer.class),
            "The default is adagrad for embeddings, and otherwise ftrl.",
            FIXED);
    public static final Setting<String> UPDATE_FUNCTION = GROUP.add(
            "update-function",
            text("CLASS"),
            "Your own UpdateFunction, with a constructor without arguments, in place of `optimizer`.");
    public static final Setting<Double> LR = GROUP.add(
            "lr",
            POSITIVE,
            "The learning rate, for gradients summed over a batch. For pa it is the largest step C. For models of clicks the default is tried on the first examples, and otherwise it suits the model and the optimizer.");
    public static final Setting<Double> FACTOR_LR = GROUP.add(
            "factor-lr",
            POSITIVE,
            "The learning rate of factors and embeddings. The default is `lr` if that is given. Otherwise it is 1 over the features of an example, up to 0.2, for fm, and 3 over them, up to 0.5, for embeddings.");
    public static final Setting<Double> FACTOR_STEP = GROUP.add(
            "factor-step",
            NUMBER.where(share -> share > 0, "above 0"),
            "The most that one damped round moves factors, as a share of their rate. The default is 0.25 for fm, 0.4 for deepfm and dcn in rounds of up to 2048 examples, and otherwise 0.04.");
    public static final Setting<Double> DAMPING = GROUP.add(
            "damping",
            NOT_NEGATIVE,
            "Shorten each step by this times its round's curvature, so that large batches do not overshoot. The default is 0.5 where the model and the optimizer allow it. 0 steps by the plain sum.");
    public static final Setting<Double> LABEL_REACH = GROUP.add(
            "label-reach",
            NOT_NEGATIVE.where(widths -> widths == 0 || widths >= 1, "0, or 1 or more"),
            20.0,
            "A regression leaves out a label that lies outside the range of those so far by over this many times that range's width. With 0 it learns every label.");
    public static final Setting<Double> L1 =
            GROUP.add("l1", NOT_NEGATIVE, 0.0, "A penalty that draws weights to zero.");
    public static final Setting<Boolean> KEEP_ZEROS = GROUP.add(
            "keep-zeros",
            FLAG,
            "With `l1`, also save the rows of zeros, so that a warm start has what they have seen.");
    public static final Setting<Double> L2 = GROUP.add(
            "l2",
            NOT_NEGATIVE,
            "A penalty on large weights. The default is 0, except for the factors of fm, ffm, deepfm, dcn and mf.");
    public static final Setting<Integer> RANK = GROUP.add(
            "rank",
            ValueType.parsed("N", ValueType.Form.INTEGER, "a whole number", Integer::valueOf)
                    .checked(
                            rank -> rank >= 1 && rank <= 1024,
                            rank -> "must be from 1 to 1024, but is " + rank + "."
                                    + (rank < 1
                                            ? ""
                                            : String.format(
                                                    Locale.ROOT,
                                                    " A million rows of that width would need %.1f GB.",
                                                    rank * 0.004))),
            "Factors in each row or embedding. The default is 16, 64 for two-tower with a history, and 4 for ffm with more than 8 fields.",
            FIXED);
    public static final Setting<List<Integer>> HIDDEN =
            GROUP.add("hidden", SIZES, List.of(128, 64), "The sizes of the hidden layers of deepfm and dcn.", FIXED);
    public static final Setting<Integer> CROSS_LAYERS =
            GROUP.add("cross-layers", count(1, 8), 2, "The cross layers of dcn.", FIXED);
    public static final Setting<List<String>> RANKS = GROUP.add(
            "ranks",
            ValueType.pairs("COLUMN:N", ".+:\\s*[0-9]{1,9}"),
            "In deepfm and dcn, columns whose embeddings have another length than `rank`, such as weekday:4.");
    public static final Setting<String> POOLING = GROUP.add(
            "pooling",
            ValueType.word("attention", "places", "none"),
            "attention",
            "How a `sequence` enters a net: weighed by attention and by places, by places alone, or with each place as an input.");
    public static final Setting<Integer> EXPERTS = GROUP.add(
            "experts",
            count(2, 16),
            "In deepfm and dcn, each head mixes so many experts through a gate of its own (MMoE). By default the heads share all hidden layers.");
    public static final Setting<Boolean> AMOUNTS = GROUP.add(
            "amounts",
            SWITCH,
            "A regression's labels are 0 or a size, such as a price. It predicts the chance of a size times that size. It is the default with `labels`.");
    public static final Setting<Double> NET_LR =
            GROUP.add("net-lr", POSITIVE, 0.003, "The rate of Adam, which updates the layers of deepfm and dcn.");
    public static final Setting<Boolean> SCALE = GROUP.add(
            "scale",
            SWITCH,
            "Learn as if each feature had a root mean square of 1. It is the default with adaptive optimizers, where values are not all 1 or in bins.",
            FIXED);
    public static final Setting<Long> SEED =
            GROUP.add("seed", WHOLE, 0L, "Seeds the shuffling and the initial factors.", FIXED);
    public static final Setting<List<Integer>> FIELDS = GROUP.add(
            "fields",
            SIZES,
            List.of(0),
            "The columns that a net or ffm takes, or the user's tower, by their places in the schema.",
            SETTLED);
    public static final Setting<List<Integer>> ITEM_FIELDS =
            GROUP.add("item-fields", SIZES, List.of(1), "Likewise for the item's tower.", SETTLED);
    public static final Setting<List<Integer>> GROWTH = GROUP.add(
            "growth",
            SIZES,
            "For each earlier shape of a model that has grown, oldest first: how many fields and how many heads it had.",
            SETTLED);
    public static final Setting<List<Integer>> SHARING = GROUP.add(
            "sharing",
            SIZES,
            "For each field that shares embeddings: its number, its owner's, and its length or 0.",
            SETTLED);
    public static final Setting<List<Integer>> FIELD_RANKS =
            GROUP.add("field-ranks", SIZES, "For each field among `ranks`: its number and its rank.", SETTLED);
    public static final Setting<String> NET = GROUP.add(
            "net",
            text("CLASS"),
            "Your own DenseNet, whose only constructor has no arguments, in place of the layers of deepfm or dcn.");

    public static final List<Setting<?>> ALL = GROUP.settings();

    private ModelSettings() {}
}
