package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.WATCH;
import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.settings.OutputSettings.DEAD_LETTERS;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.internal.input.FormatChoice;
import dev.flinkps.ml.internal.roll.EventLog;
import dev.flinkps.ml.internal.roll.FileFeatures;
import dev.flinkps.ml.internal.roll.IdRules;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.LookupTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives the records of files their features from events. Files whose spec has none stay as they are. */
public final class FileEvents {
    private FileEvents() {}

    /** For a run's data. They go on from the features of its warm start, unless the data is older than those. */
    public static ExampleFiles forTraining(ExampleFiles files, Spec spec, Consumer<String> decisions)
            throws IOException {
        if (!spec.has(FEATURES)) {
            return files;
        }
        FileFeatures features = new FileFeatures(logOf(files, spec), null, FeatureTables.seedOf(spec), true);
        if (features.rolled().isBeforeSeed()) {
            decisions.accept(FeatureTables.STARTING_EMPTY);
            features = new FileFeatures(logOf(files, spec), null, null, true);
        }
        if (features.rolled().repeats() > 0) {
            decisions.accept(String.format(
                    Locale.ROOT,
                    "%,d records repeat another with their id, and are left out.",
                    features.rolled().repeats()));
        }
        return files.withFeatures(features);
    }

    /** With the labels of the spec's feeds. */
    static EventLog logOf(ExampleFiles files, Spec spec) throws IOException {
        List<EventLog.LabelFeed> feeds = new ArrayList<>();
        FeatureFeeds.labelsOf(spec, files.resolvedFormat()).forEach((head, feed) -> {
            // A head that has been dropped keeps its number.
            while (feeds.size() < head) {
                feeds.add(visitor -> {});
            }
            feeds.add(feed::forEachLabel);
        });
        return (spec.has(DEAD_LETTERS) ? files.skippingBadLines() : files).asLog(FeatureFeeds.rulesOf(spec), feeds);
    }

    private static EventLog withOwnLabels(ExampleFiles files, Spec spec) {
        return files.asLog(new IdRules(List.of(), FeatureFeeds.rulesOf(spec).memory()), List.of());
    }

    /** Empty unless the spec's data and labels are plain files that are still there. */
    static Optional<String> fingerprintOf(Spec spec) throws IOException {
        List<String> locations = new ArrayList<>(spec.find(DATA).stream().toList());
        Feeds.in(spec).forEach(feed -> locations.add(feed.get(LABELS)));
        if (!spec.has(DATA) || spec.is(WATCH) || locations.stream().anyMatch(KafkaTopic::isNamedBy)) {
            return Optional.empty();
        }
        List<String> fingerprints = new ArrayList<>();
        for (String location : locations) {
            try {
                fingerprints.add(
                        ExampleFiles.at(location, RecordFormat.libSvm()).fingerprint());
            } catch (BadInputException e) {
                return Optional.empty();
            }
        }
        return Optional.of(String.join("; ", fingerprints));
    }

    private static EventLog trainingLogOf(Spec spec) throws IOException {
        DataFiles data = new DataFiles(spec, warning -> {});
        return logOf(data.list(data.path(), FormatChoice.ofRun(spec)), spec);
    }

    /** Refuses a record that lacks what the features need, such as its time. */
    public static void verify(ExampleFiles files, Spec spec) throws IOException {
        if (spec.has(FEATURES)) {
            var unused = new FileFeatures(withOwnLabels(files, spec), null, null, false).rolled();
        }
    }

    /** For a run's other data, such as that for validation. Its records also see the earlier events of the run's files, which are null for a stream. */
    public static ExampleFiles beside(ExampleFiles other, Spec spec, @Nullable ExampleFiles training)
            throws IOException {
        if (!spec.has(FEATURES)) {
            return other;
        }
        String seed = training == null
                ? null
                : training.features().map(FileFeatures::seed).orElse(null);
        return other.withFeatures(new FileFeatures(
                withOwnLabels(other, spec), fingerprintOf(spec).isPresent() ? trainingLogOf(spec) : null, seed, false));
    }

    /**
     * For data that a model is judged on, as serving would have seen it. That goes on from the model's table of features. Where the data is older
     * than the end of the table, the events of training are taken from its files instead, since the table would show the future.
     */
    public static ExampleFiles rolledForward(ExampleFiles files, Spec model, String table, Consumer<String> warnings)
            throws IOException {
        LookupTable saved = FeatureTables.openWhole(table);
        FileFeatures features = new FileFeatures(withOwnLabels(files, model), null, table, false);
        if (!features.rolled().isBeforeSeed()) {
            return files.withFeatures(features);
        }
        if (fingerprintOf(model)
                .filter(now -> now.equals(saved.properties().get(FeatureTables.MADE_OF)))
                .isPresent()) {
            return beside(files, model, null);
        }
        warnings.accept(
                "Some records are older than the end of the model's features, at "
                        + saved.time().get()
                        + ", and the files that those were made of are not at hand. Such a record has no features where they would show it the future.");
        return files.withFeatures(features);
    }
}
