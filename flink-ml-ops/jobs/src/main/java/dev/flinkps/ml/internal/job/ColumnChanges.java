package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.spec.ColumnSettings.CHANGEABLE;
import static dev.flinkps.ml.spec.ColumnSettings.CROSS;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static dev.flinkps.ml.spec.ColumnSettings.HEADS;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.reader.FileSample;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Lets a stream that is resumed gain and lose columns, crosses and heads. */
public final class ColumnChanges {
    private static final String NEXT_STEP =
            " For that, train a new model beside this one, with `backfill` to give it the history.";

    private ColumnChanges() {}

    /**
     * The spec with all columns that the earlier one names too, since leaving one out of a command must not change a model. So a column stays ignored
     * until it is newly given a kind.
     */
    static Spec merged(Spec given, Spec earlier) {
        Spec spec = given;
        List<String> named = new ArrayList<>();
        for (Setting<List<String>> setting : CHANGEABLE) {
            List<String> before = earlier.find(setting).orElse(List.of());
            List<String> now = given.find(setting).orElse(List.of());
            List<String> added = now.stream()
                    .filter(name -> before.stream().noneMatch(other -> isSame(name, other)))
                    .toList();
            if (setting.equals(IGNORE)) {
                List<String> all = Stream.concat(
                                before.stream()
                                        .filter(name -> named.stream().noneMatch(other -> isSame(name, other))
                                                || now.stream().anyMatch(other -> isSame(name, other))),
                                added.stream())
                        .toList();
                spec = all.isEmpty() ? spec.without(List.of(IGNORE)) : spec.with(IGNORE, all);
            } else if (!setting.equals(CROSS) && !now.isEmpty()) {
                named.addAll(given.has(IGNORE) ? now : added);
                spec = spec.with(
                        setting, Stream.concat(before.stream(), added.stream()).toList());
            }
        }
        return spec;
    }

    /** A history is known by its own column. */
    private static boolean isSame(String one, String other) {
        return Cells.normalized(one.replaceFirst(":.*", "")).equals(Cells.normalized(other.replaceFirst(":.*", "")));
    }

    /** Whether a run has other columns, crosses or heads than the one that it goes on from. */
    public static boolean areIn(Spec now, Spec earlier) {
        return now.has(SCHEMA)
                && earlier.has(SCHEMA)
                && !describe(RecordFormat.of(earlier), RecordFormat.of(now)).isEmpty();
    }

    /** The format with a schema that suits its settings. It says what changes. */
    static RecordFormat applyTo(RecordFormat open, Spec spec, Origin origin, Notes notes) throws IOException {
        Spec earlier = origin.spec();
        List<Setting<?>> settings = Stream.<Setting<?>>concat(CHANGEABLE.stream(), Stream.of(HEADS, FEATURES))
                .toList();
        if (!earlier.has(SCHEMA) || open.spec().only(settings).equals(earlier.only(settings))) {
            Require.that(
                    !earlier.has(ColumnSettings.FORMAT)
                            || open.spec().only(CHANGEABLE).equals(earlier.only(CHANGEABLE)),
                    "The run has no schema, so its columns cannot change." + NEXT_STEP);
            return open;
        }
        RecordFormat before = RecordFormat.of(earlier);
        TableSample sample = latestCells(spec, open);
        RecordFormat format = FeatureChoice.withSchema(
                open,
                spec.get(MODEL),
                (as, warnings) ->
                        RecordFormat.wrap(as.unwrap().revisedOn(sample, before.unwrap(), !Feeds.areIn(spec), warnings)),
                notes.warnings());
        List<String> changes = describe(before, format);
        for (int head = 0; head < format.heads().size(); head++) {
            Require.that(
                    !format.heads().get(head).isDropped()
                            || !format.spec().has(FEATURES)
                            || !new FeaturePlan(format.unwrap()).needsLabel(head),
                    "A feature counts the labels of head \""
                            + format.heads().get(head).name() + "\". Drop that feature too.");
        }
        if (changes.isEmpty()) {
            return format.with(SCHEMA.name(), earlier.get(SCHEMA));
        }
        Require.that(
                !spec.get(MODEL).retrieves()
                        || !open.spec().only(List.of(FEATURES)).equals(earlier.only(List.of(FEATURES))),
                "The columns of two towers cannot change." + NEXT_STEP);
        changes.forEach(notes.decisions());
        return format;
    }

    /** A new column shows only in the newest records. */
    private static TableSample latestCells(Spec spec, RecordFormat format) throws IOException {
        if (!spec.has(DATA)) {
            return new TableSample();
        }
        if (KafkaTopic.isNamedBy(spec.get(DATA))) {
            return ExampleStream.latestCells(Places.topic(spec, spec.get(DATA)), format);
        }
        InputFiles files = InputFiles.listAny(spec.get(DATA));
        return FileSample.of(
                files.count() == 0 ? List.of() : List.of(files.stored(files.count() - 1)),
                ArrivingRecords.labelOptional(format).unwrap().withLabelsComingLater(),
                failure -> {});
    }

    private static List<String> describe(RecordFormat before, RecordFormat now) {
        List<String> lines = new ArrayList<>();
        Map<String, String> had = inputsOf(before);
        Map<String, String> has = inputsOf(now);
        had.keySet().stream()
                .filter(input -> !has.containsKey(input))
                .forEach(input -> lines.add("The " + input + " is dropped."));
        has.forEach((input, kind) -> {
            if (!had.containsKey(input)) {
                lines.add("The " + input + " is added" + kind + ".");
            }
        });
        return lines;
    }

    /** Those of a format, in words, each with its kind. */
    private static Map<String, String> inputsOf(RecordFormat format) {
        Map<String, String> inputs = new LinkedHashMap<>();
        List<RecordFormat.Field> fields = format.fields();
        for (int number : format.featureFields()) {
            RecordFormat.Field field = fields.get(number);
            boolean isCross = field.kind().equals("cross");
            inputs.put(
                    (isCross ? "cross " : "column ") + BadLine.quoted(field.name()),
                    isCross ? "" : ", as " + field.kind());
        }
        format.heads().stream()
                .filter(head -> !head.isDropped())
                .forEach(head -> inputs.put("head " + BadLine.quoted(head.name()), ""));
        return inputs;
    }
}
