package dev.flinkps.ml.internal.job;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Looks at the labels before training, for mistakes that no single record shows and that no loss would. */
final class LabelReview {
    private static final int MOST_EXAMPLES = 8000;
    private static final int MOST_FEATURES = 100_000;

    private final List<SparseExample> sample = new ArrayList<>();
    private long features;

    private LabelReview() {}

    /** @param files null for a stream, of which {@code streamSample} has the first examples */
    static void review(
            @Nullable ExampleFiles files,
            List<SparseExample> streamSample,
            RecordFormat format,
            ModelKind kind,
            Consumer<String> warnings)
            throws IOException {
        if (kind.recommends()) {
            return;
        }
        String positive = format.settings().get("positive");
        if (files != null
                && positive != null
                && !anyMatch(files, example -> example.label() == 1)
                && anyMatch(files, example -> true)) {
            throw new BadInputException("No label matches `positive` \"" + positive
                    + "\", so all would be of one class. Give the label that means 1 as the data spells it.");
        }
        if (format.fields().isEmpty()) {
            return;
        }
        LabelReview review = new LabelReview();
        var unused = files == null
                ? streamSample.stream().anyMatch(review::isFullWith)
                : anyMatch(files.withFormat(format.withLabels(Labels.NUMBER)), review::isFullWith);
        if (kind.isBinary() && review.hasLabel(-1) && review.hasLabel(0) && review.hasLabel(1)) {
            throw new BadInputException(
                    "The labels have three values: -1, 0 and 1. For three classes, use `model softmax`. To count -1 and 0 as one class, give `positive 1`.");
        }
        new DecidingColumns(review.sample, kind.isBinary())
                .among(format.fields())
                .forEach((column, figure) -> warnings.accept(String.format(
                        Locale.ROOT,
                        "Column \"%s\" alone nearly decides the label, with %s of %.2f on records that were held out."
                                + " If its value is known only after the label is, leave it out with `ignore`.",
                        column,
                        kind.isBinary() ? "an AUC" : "a rank correlation",
                        figure)));
    }

    private boolean hasLabel(float label) {
        return sample.stream().anyMatch(example -> example.label() == label);
    }

    private boolean isFullWith(SparseExample example) {
        if (example.isLearned()) {
            sample.add(example);
            features += example.size();
        }
        return sample.size() == MOST_EXAMPLES || features >= MOST_FEATURES;
    }

    /** Training reports the bad lines. */
    private static boolean anyMatch(ExampleFiles files, Predicate<SparseExample> test) throws IOException {
        return DataFiles.anyMatch(files.skippingBadLines(), test);
    }
}
