package dev.flinkps.cli.internal.score;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.ON_BAD_LINE;
import static dev.flinkps.ml.settings.InputSettings.WATCH;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.internal.input.FormatChoice;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The files that say which user has had which item. */
public record Interactions(String path, ExampleFiles files) {
    /** What to say where there are none. */
    public static final String UNKNOWN =
            "No files say who has had which item, so only the items of a user's history are left out. Name such files with --data.";

    /** Without a path, those that the model was trained on. */
    public static Interactions of(@Nullable String given, Spec model) throws IOException {
        String path = given == null ? model.get(DATA) : given;
        Require.that(!KafkaTopic.isNamedBy(path), path + " is a stream. Name files that have the users and the items.");
        DataFiles data = new DataFiles(
                (model.is(WATCH) ? Spec.EMPTY.with(ON_BAD_LINE, "skip") : model.only(List.of(ON_BAD_LINE)))
                        .with(DATA, path),
                warning -> {});
        return new Interactions(path, data.open(data.formatFor(model).withoutFeatureValues()));
    }

    /** Those of a model's training, unless it learned from a topic, or its files are gone. */
    public static Optional<Interactions> ofTraining(Spec model) throws IOException {
        String path = model.find(DATA).orElse("");
        boolean isGone = path.isEmpty()
                || KafkaTopic.isNamedBy(path)
                || Locations.local(path).filter(file -> !Files.exists(file)).isPresent();
        try {
            return isGone ? Optional.empty() : Optional.of(of(null, model));
        } catch (BadInputException e) {
            // People clear a watched folder of the files that have been learned.
            if (model.is(WATCH)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The same, whose records have the latest features of their users and items, whatever their own times. */
    public Interactions with(Optional<Features> features) throws IOException {
        return new Interactions(
                path, files.withFormat(Features.addTo(files.resolvedFormat(), features.map(Features::latest))));
    }

    /** A model's spec, by which data need not have the columns of these fields. */
    public static Spec withoutNeedOf(Spec model, Function<RecordFormat, List<Integer>> fields) {
        RecordFormat format = RecordFormat.of(model);
        List<RecordFormat.Field> all = format.fields();
        return !format.isTable()
                ? model
                : FormatChoice.withMissing(
                        model,
                        fields.apply(format).stream()
                                .map(all::get)
                                .filter(field -> !field.kind().equals("cross"))
                                .map(RecordFormat.Field::name)
                                .toList());
    }

    /** An example that has only this user or this item, read as the model's data would be. The side is "user" or "item". */
    public static SparseExample named(RecordFormat format, String side, String name) {
        if (!format.isTable()) {
            return Ratings.of(Ratings.nameIn(format, name), Ratings.nameIn(format, name), Float.NaN);
        }
        return withOnly(format, (side.equals("user") ? format.userFields() : format.itemFields()).get(0), name);
    }

    /** An example that has only this cell. */
    static SparseExample withOnly(RecordFormat format, int field, String cell) {
        String record = JsonNodeFactory.instance
                .objectNode()
                .put(format.fields().get(field).name(), cell)
                .toString();
        return format.with("format", "json").parse(record).orElseThrow();
    }

    public void forEach(Consumer<SparseExample> action) throws IOException {
        files.forEach(action);
    }

    /** Differs whenever the files have changed. */
    public String stamp() throws IOException {
        return files.stamp();
    }
}
