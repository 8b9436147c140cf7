package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.InputSettings.FROM;
import static dev.flinkps.ml.settings.InputSettings.WARM_START;
import static dev.flinkps.ml.settings.InputSettings.WARM_START_VERSION;
import static dev.flinkps.ml.settings.JoinSettings.TIME;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.Lookups;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.retrieve.NamedItem;
import dev.flinkps.ml.internal.roll.FileFeatures;
import dev.flinkps.ml.internal.table.Instants;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.LookupTable;
import dev.flinkps.publish.LookupWriter;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/** Where a job's features from events come from, and where readers find them. */
public final class FeatureTables {
    /** The property of a table that has the events of some files and no others. It is their fingerprint. */
    static final String MADE_OF = "made-of";

    static final String STARTING_EMPTY =
            "The data has records from before the end of the warm start's features, so those start empty.";

    private FeatureTables() {}

    /** Reads a model's table, and refuses one that is missing or not whole. */
    public static LookupTable openWhole(String folder) throws IOException {
        LookupTable table = Lookups.open(folder);
        Require.that(
                table.time().isPresent(),
                folder + " must hold the model's features, but they are missing or not whole.");
        return table;
    }

    /** The folder with the features of the spec's warm start, if that has any. */
    static @Nullable String seedOf(Spec spec) throws IOException {
        if (!spec.has(WARM_START)) {
            return null;
        }
        String location = Locations.absolute(spec.get(WARM_START));
        return Inheritance.modelOf(spec)
                .map(Spec::ofModel)
                .filter(model -> model.has(FEATURES))
                .map(model ->
                        location + "/" + (spec.has(WARM_START_VERSION) ? Features.PUBLISHED : Features.savedAs(model)))
                .orElse(null);
    }

    static FeatureStream.Tables ofStream(Recipe recipe) throws IOException, InterruptedException {
        Spec spec = recipe.spec();
        if (!spec.has(FEATURES)) {
            return FeatureStream.Tables.NONE;
        }
        String seed = recipe.isRestore() ? null : seedOf(spec);
        if (seed != null && startsBefore(seed, recipe)) {
            recipe.notes().decisions().accept(STARTING_EMPTY);
            seed = null;
        }
        Map<String, String> properties =
                propertiesOf(spec, spec.has(WARM_START) && (seed != null || recipe.isRestore()));
        return new FeatureStream.Tables(
                seed,
                SideTables.published(spec, Features.PUBLISHED, properties),
                SideTables.saved(spec, Features.savedAs(spec), properties).orElse(null),
                Directories.of(spec));
    }

    /** Most of the first records decide, so that a stray one does not. */
    private static boolean startsBefore(String seed, Recipe recipe) throws IOException {
        FeaturePlan plan = new FeaturePlan(recipe.format().unwrap());
        long last =
                plan.stepOf(Lookups.open(seed).time().map(Instant::toEpochMilli).orElse(0L) - 1);
        Spec spec = recipe.spec();
        List<SparseExample> first = spec.get(FROM).equalsIgnoreCase("earliest")
                ? requireNonNull(recipe.stream()).firstExamples(recipe.format().withCells(List.of(spec.get(TIME))))
                : List.of();
        int older = 0;
        for (SparseExample example : first) {
            try {
                older += plan.stepOf(Instants.millisOf(
                                        example.cells().get(example.cells().size() - 1)))
                                < last
                        ? 1
                        : 0;
            } catch (BadLine e) {
                // It will be a dead letter.
            }
        }
        return 2 * older > first.size();
    }

    private static Map<String, String> propertiesOf(Spec spec, boolean isSeeded) throws IOException {
        return isSeeded
                ? Map.of()
                : FileEvents.fingerprintOf(spec)
                        .map(files -> Map.of(MADE_OF, files))
                        .orElse(Map.of());
    }

    /** To be called once the places are known to be this run's. The features of files are written now, so no model is ever without them. */
    static void prepare(Recipe recipe) throws IOException, InterruptedException {
        Spec spec = recipe.spec();
        FileFeatures features = Optional.ofNullable(recipe.files())
                .flatMap(ExampleFiles::features)
                .orElse(null);
        if (SideTables.namesOf(spec).findAny().isPresent()) {
            tidy(spec);
        }
        if (features == null) {
            return;
        }
        Map<String, String> properties = propertiesOf(spec, features.seed() != null);
        for (FeatureStream.Place place : Stream.concat(
                        SideTables.saved(spec, Features.savedAs(spec), properties).stream(),
                        SideTables.published(spec, Features.PUBLISHED, properties).stream())
                .toList()) {
            try (LookupWriter table = place.open()) {
                features.rolled().writeRowsTo(table);
            }
        }
    }

    /** Deletes the tables in the output that are neither this run's nor those of the model that is there. */
    public static void tidy(Spec spec) throws IOException {
        Path output = spec.find(OUTPUT).map(Locations::flinkPath).orElse(null);
        if (output == null || !Models.exists(spec.get(OUTPUT))) {
            return;
        }
        List<String> needed = Stream.of(
                        spec, Spec.ofModel(Models.open(spec.get(OUTPUT)).properties()))
                .flatMap(SideTables::namesOf)
                .toList();
        for (FileStatus entry :
                needed.isEmpty() ? new FileStatus[0] : output.getFileSystem().listStatus(output)) {
            String name = entry.getPath().getName();
            if (name.matches("(" + Features.PUBLISHED + "|" + NamedItem.PUBLISHED + ")-[0-9a-f]{16}")
                    && !needed.contains(name)) {
                output.getFileSystem().delete(entry.getPath(), true);
            }
        }
    }
}
