package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ScheduleSettings.SHUFFLE;
import static dev.flinkps.ml.learn.ScheduleSettings.STRATEGY;
import static dev.flinkps.ml.settings.InputSettings.SPLIT;

import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.LabelOrder;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.settings.InputSettings;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.function.Consumer;

/** Looks at the order of the labels in files, which may leave a model of only their last label. */
final class FileOrder {
    private FileOrder() {}

    /**
     * Has sorted files shuffled. A single block of one label may be an outage of the labels, which a gate sees only if all workers meet it
     * together. Shuffling would spread it over all versions.
     *
     * @param given what the user has said, without what is inherited
     */
    static Spec settle(Spec spec, Spec given, ExampleFiles files, Consumer<String> decisions) throws IOException {
        boolean gated = Versioning.isGated(spec);
        boolean mayShuffle = spec.find(SHUFFLE).orElse(true) && spec.get(STRATEGY) == ScheduleSettings.Strategy.PS;
        if (!(gated || mayShuffle) || spec.get(MODEL).retrieves()) {
            return spec;
        }
        LabelOrder order = files.labelOrder(
                new ModelShape(files.resolvedFormat().spec().over(spec)).kind().isRegression());
        boolean keepsOrder = order == LabelOrder.ONE_BLOCK && gated && !given.is(SHUFFLE);
        if (order == LabelOrder.MIXED || !(keepsOrder || mayShuffle)) {
            return spec;
        }
        decisions.accept((order == LabelOrder.SORTED
                        ? "The records are sorted by their label"
                        : "A large block of the records has only one label")
                + (keepsOrder
                        ? ". That may be an outage, so they keep their order for the gate."
                        : ", so they are shuffled."));
        return spec.with(SHUFFLE, !keepsOrder).with(SPLIT, given.find(SPLIT).orElse(InputSettings.Split.EVENLY));
    }
}
