package dev.flinkps.ml.internal.settling;

import static dev.flinkps.ml.learn.ModelSettings.CROSS_LAYERS;
import static dev.flinkps.ml.learn.ModelSettings.HIDDEN;
import static dev.flinkps.ml.learn.ModelSettings.L1;
import static dev.flinkps.ml.learn.ModelSettings.LABEL_REACH;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.NET_LR;
import static dev.flinkps.ml.learn.ModelSettings.OPTIMIZER;
import static dev.flinkps.ml.learn.ModelSettings.RANK;
import static dev.flinkps.ml.learn.ModelSettings.SCALE;
import static dev.flinkps.ml.learn.ModelSettings.UPDATE_FUNCTION;
import static dev.flinkps.ml.learn.ScheduleSettings.BATCH_SIZE;
import static dev.flinkps.ml.learn.ScheduleSettings.CONSISTENCY;
import static dev.flinkps.ml.learn.ScheduleSettings.EPOCHS;
import static dev.flinkps.ml.learn.ScheduleSettings.FIRST_BATCH_SIZE;
import static dev.flinkps.ml.learn.ScheduleSettings.HOLD_OUT;
import static dev.flinkps.ml.learn.ScheduleSettings.NEGATIVE_RATE;
import static dev.flinkps.ml.learn.ScheduleSettings.SHUFFLE;
import static dev.flinkps.ml.learn.ScheduleSettings.STRATEGY;
import static dev.flinkps.ml.learn.ScheduleSettings.VALIDATION;

import dev.flinkps.ml.internal.design.Body;
import dev.flinkps.ml.internal.design.Defaults;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.Optimizer;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.spec.Spec;

/** Refuses settings that do not go with the model, with the data or with each other. */
final class Conflicts {
    private Conflicts() {}

    static void refuse(Spec spec, boolean bounded) {
        refuseInSchedule(spec, bounded);
        ModelKind kind = new ModelShape(spec).learnsAs();
        String notFor = ", and not for " + spec.get(MODEL).id() + ".";
        Require.that(
                spec.get(NEGATIVE_RATE) == 1 || kind.predictsClicks(),
                "`negative-rate` is for models that predict the probability of a click" + notFor);
        Require.that(!spec.has(RANK) || kind.hasRank(), "`rank` is for models with factors or embeddings" + notFor);
        Require.that(
                spec.find(LABEL_REACH).orElse(0.0) == 0 || kind.isRegression() || new ModelShape(spec).hasOwnHeads(),
                "`label-reach` is for labels that are numbers" + notFor);
        Require.that(
                kind.hasNet() || !(spec.has(HIDDEN) || spec.has(NET_LR)),
                "`hidden` and `net-lr` are for deepfm and dcn.");
        Require.that(kind.body().has(Body.Trait.CROSS_LAYERS) || !spec.has(CROSS_LAYERS), "`cross-layers` is for dcn.");
        Require.that(
                !kind.hasEmbeddings() || (spec.get(L1) == 0 && !spec.has(SCALE)),
                "`l1`, `scale` and `no-scale` do not apply to " + kind.id() + ".");
        Require.that(
                spec.find(SCALE).orElse(true) || new Defaults(kind.body(), kind.head()).choosesScaling(),
                "`no-scale` does not go with pa, fm or mf.");
        Require.that(
                !kind.hasHingeLoss()
                        || (spec.find(OPTIMIZER).orElse(Optimizer.FTRL) == Optimizer.FTRL
                                && !spec.has(UPDATE_FUNCTION)),
                "pa has its own update rule, and takes no `optimizer` or `update-function`.");
    }

    private static void refuseInSchedule(Spec spec, boolean bounded) {
        boolean validates = Settling.validates(spec);
        Require.that(
                bounded || (spec.find(EPOCHS).orElse(1) == 1 && !spec.is(SHUFFLE) && !validates),
                "A stream or a join is read once, so `epochs`, `shuffle`, `hold-out` and `validation` do not apply.");
        Require.that(!spec.has(VALIDATION) || !spec.has(HOLD_OUT), "Give `validation` or `hold-out`, not both.");
        Require.that(
                spec.find(FIRST_BATCH_SIZE).orElse(0) <= spec.find(BATCH_SIZE).orElse(0),
                "`first-batch-size` needs `batch-size`, and must be from 1 to that.");
        if (spec.get(STRATEGY) != ScheduleSettings.Strategy.PS) {
            Require.that(
                    bounded
                            && !spec.get(MODEL).hasRank()
                            && spec.get(MODEL).head().hasMarginLoss(),
                    "`strategy join` and broadcast are for logistic and linear, on files.");
            Require.that(
                    !spec.has(BATCH_SIZE) && spec.get(CONSISTENCY).isSynchronous() && !spec.is(SHUFFLE) && !validates,
                    "Training by join makes one update from all examples. It takes no `batch-size`, `consistency`, `shuffle`, `validation` or `hold-out`.");
        }
    }
}
