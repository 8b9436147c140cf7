package dev.flinkps.ml.internal.job;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.spec.HeadSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Looks at the labels before training, for mistakes that no single record shows and that no loss would. */
final class LabelReview {
    private static final int MOST_EXAMPLES = 8000;
    private static final int MOST_FEATURES = 100_000;
    private static final int FEWEST_TO_DOUBT = 100;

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
        for (RecordFormat.Sharing shared : format.sharing()) {
            if (shared.length() > 0) {
                reviewHistory(files, streamSample, format, shared);
            }
        }
        if (kind.recommends()) {
            return;
        }
        for (int head = 0; head < format.heads().size(); head++) {
            if (!format.heads().get(head).isDropped()) {
                reviewHead(files, streamSample, format, head, warnings);
            }
        }
        if (!format.heads().isEmpty()) {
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
        review.warn(format, kind.isBinary(), "the label", warnings);
    }

    private static void reviewHead(
            @Nullable ExampleFiles files,
            List<SparseExample> streamSample,
            RecordFormat format,
            int number,
            Consumer<String> warnings)
            throws IOException {
        HeadSpec head = format.heads().get(number);
        LabelReview review = new LabelReview();
        Predicate<SparseExample> fills = example -> review.isFullWith(example.withLabel(example.label(number)));
        var unused = files == null ? streamSample.stream().anyMatch(fills) : anyMatch(files, fills);
        Require.that(
                files == null || !review.sample.isEmpty(),
                "No record has a label for head \"" + head.name() + "\", in column \"" + head.label() + "\".");
        Require.that(
                files == null || head.positive().isEmpty() || anyMatch(files, example -> example.label(number) == 1),
                "No label of head \"" + head.name() + "\" matches its positive one, so all would be of one class.");
        review.warn(
                format,
                head.kind().equals(Optional.of(HeadSpec.Kind.BINARY)),
                "head \"" + head.name() + "\"",
                warnings);
    }

    private void warn(RecordFormat format, boolean binary, String label, Consumer<String> warnings) {
        new DecidingColumns(sample, binary)
                .among(format.fields())
                .forEach((column, figure) -> warnings.accept(String.format(
                        Locale.ROOT,
                        "Column \"%s\" alone nearly decides %s, with %s of %.2f on records that were held out."
                                + " If its value is known only after the label is, leave it out with `ignore`.",
                        column,
                        label,
                        binary ? "an AUC" : "a rank correlation",
                        figure)));
    }

    /** A history that was taken after its record's own click gives the label away, and the model would fail in serving. */
    private static void reviewHistory(
            @Nullable ExampleFiles files,
            List<SparseExample> streamSample,
            RecordFormat format,
            RecordFormat.Sharing history)
            throws IOException {
        LabelReview review = new LabelReview();
        var unused = files == null
                ? streamSample.stream().anyMatch(review::isFullWith)
                : anyMatch(files, review::isFullWith);
        Map<Boolean, List<SparseExample>> byLabel =
                review.sample.stream().collect(Collectors.partitioningBy(example -> example.label() > 0));
        List<SparseExample> positives = byLabel.getOrDefault(true, List.of());
        List<SparseExample> negatives = byLabel.getOrDefault(false, List.of());
        Predicate<SparseExample> endsWithOwn = example -> IntStream.range(0, example.size())
                .filter(i -> example.field(i) == history.field())
                .reduce((older, newer) -> newer)
                .stream()
                .anyMatch(newest -> IntStream.range(0, example.size())
                        .anyMatch(i -> example.field(i) == history.owner() && example.key(i) == example.key(newest)));
        String name = format.fields().get(history.field()).name();
        Require.that(
                positives.size() < FEWEST_TO_DOUBT
                        || !positives.stream().allMatch(endsWithOwn)
                        || (!negatives.isEmpty() && negatives.stream().allMatch(endsWithOwn)),
                "In each of the first " + positives.size() + " positive records, the history \"" + name
                        + "\" ends with the record's own "
                        + format.fields().get(history.owner()).name() + ". It must hold only what came before.");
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
