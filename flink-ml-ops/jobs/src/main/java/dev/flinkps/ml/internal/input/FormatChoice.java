package dev.flinkps.ml.internal.input;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;
import static dev.flinkps.ml.spec.ColumnSettings.COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.CROSS;
import static dev.flinkps.ml.spec.ColumnSettings.DATES;
import static dev.flinkps.ml.spec.ColumnSettings.DECIMAL;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static dev.flinkps.ml.spec.ColumnSettings.FEEDBACK;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.HEADS;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.MISSING;
import static dev.flinkps.ml.spec.ColumnSettings.MULTI;
import static dev.flinkps.ml.spec.ColumnSettings.NUMBERS;
import static dev.flinkps.ml.spec.ColumnSettings.NUMERIC;
import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;
import static dev.flinkps.ml.spec.ColumnSettings.SEPARATOR;
import static dev.flinkps.ml.spec.ColumnSettings.SEQUENCE;
import static dev.flinkps.ml.spec.ColumnSettings.SHARE;
import static dev.flinkps.ml.spec.ColumnSettings.STEP;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Chooses the format of some data from what is given, from the names of its files, and from the model that it goes with. */
public final class FormatChoice {
    private static final Set<String> BINARY = Set.of("parquet", "avro", "protobuf");

    private final Spec given;

    public FormatChoice(Spec spec) {
        given = spec.only(ColumnSettings.ALL);
    }

    /** Whether anything says which format the data has. */
    public boolean isKnown(String path) throws IOException {
        return !given.isEmpty() || byName(path).isPresent();
    }

    /** For a run that goes on from the earlier spec, which may be empty. Classes that are not given are those of that run. */
    public RecordFormat forTraining(Optional<String> path, ModelKind kind, Spec earlier, Consumer<String> warnings)
            throws IOException {
        RecordFormat format = earlier.has(FORMAT)
                ? labelled(inherited(path, earlier), kind)
                : forNewModel(given.has(FORMAT) || path.isEmpty() ? Optional.empty() : byName(path.get()), kind);
        Stream.of(COLUMNS, SEPARATOR, DECIMAL)
                .filter(setting -> given.has(setting) && format.unwrap().isTyped())
                .forEach(setting ->
                        warnings.accept(setting + " is for CSV, and does nothing for " + nameOf(format) + "."));
        if (!kind.hasManyClasses()) {
            Require.that(
                    format.classes().isEmpty(),
                    "`classes` is for softmax. Name the positive one of two classes with `positive`.");
            return format;
        }
        RecordFormat continued = earlier.text(CLASSES)
                .map(classes -> format.with("classes", classes))
                .orElse(format);
        Require.that(
                format.classes().isEmpty() || format.classes().equals(continued.classes()),
                "`warm-start` has the classes " + earlier.text(CLASSES).orElse("") + ", which cannot change.");
        return continued;
    }

    public RecordFormat forNewModel(Optional<String> byName, ModelKind kind) {
        boolean namesColumns = kind.retrieves()
                || !given.without(List.of(WEIGHT, CLASSES, POSITIVE)).isEmpty()
                || !given.find(WEIGHT).orElse("0").matches("[0-9]+")
                || !given.find(POSITIVE).orElse("1").matches("[+-]?[0-9.]+");
        String name = given.find(FORMAT).or(() -> byName).orElse(namesColumns ? "csv" : "libsvm");
        if (kind.takesRatings()) {
            Require.that(
                    given.has(FORMAT) ? Set.of("csv", "json", "ratings").contains(name) : !BINARY.contains(name),
                    "mf reads ratings as CSV or JSON lines: user, item, rating.");
            return labelled(given.with(FORMAT, "ratings"), kind);
        }
        Require.that(!name.equals("ratings"), "`format ratings` is for `model mf`.");
        Spec spec = given.with(FORMAT, name);
        if (kind.retrieves()) {
            Require.that(
                    isTable(name),
                    "two-tower reads a table with a user and an item in each row, and not " + name + ".");
            spec = spec.with(FEEDBACK, "implicit");
        }
        return labelled(kind.isLeastSquares() && isTable(name) ? spec.withDefault(NUMBERS, "raw") : spec, kind);
    }

    /** That in which a settled run reads its data. */
    public static RecordFormat ofRun(Spec run) {
        return labelledFor(run, run.get(MODEL));
    }

    private static RecordFormat labelledFor(Spec spec, ModelKind kind) {
        return RecordFormat.of(spec).withLabels(kind.isBinary() && !spec.has(HEADS) ? Labels.BINARY : Labels.NUMBER);
    }

    private RecordFormat labelled(Spec spec, ModelKind kind) {
        if (!kind.retrieves()) {
            Require.that(
                    kind.isBinary() || !given.has(POSITIVE),
                    "`positive` is for models of two classes, and not for " + kind.id() + ".");
            Require.that(
                    given.only(ColumnSettings.SIDES).isEmpty() && !given.has(FEEDBACK),
                    "`user`, `item`, `user-columns` and `item-columns` are for two-tower.");
        }
        return labelledFor(spec, kind);
    }

    /** That of the model's training, except for what is given or plain from the name. */
    RecordFormat forScoring(String path, Spec model) throws IOException {
        Stream.of(CLASSES, CROSS, SEQUENCE, SHARE, HEADS, FEATURES, STEP)
                .forEach(setting -> Require.that(
                        agrees(setting, model), "Leave out " + setting + ": a model keeps those of its training."));
        List<String> labels = model.find(HEADS).orElse(List.of()).stream()
                .map(HeadSpec::label)
                .toList();
        Require.that(
                labels.isEmpty() || given.find(LABEL).stream().allMatch(String.join(",", labels)::equalsIgnoreCase),
                "Leave out `label`: the heads have their labels in " + labels + ".");
        return RecordFormat.of(inherited(Optional.of(path), model)).withLabels(Labels.OPTIONAL);
    }

    private boolean agrees(Setting<?> setting, Spec model) {
        return given.text(setting)
                .map(text -> text.equalsIgnoreCase(model.text(setting).orElse("")))
                .orElse(true);
    }

    private Spec inherited(Optional<String> path, Spec model) throws IOException {
        RecordFormat trained = RecordFormat.of(model);
        Spec kept = trained.spec();
        if (path.isPresent() && !path.map(Places::absolute).equals(model.find(DATA))) {
            kept = kept.without(ColumnSettings.OF_ONE_FILE).with(FORMAT, nameFor(path.get(), trained));
        }
        ColumnSettings.SIDES.forEach(side -> Require.that(
                agrees(side, model),
                "Leave out " + side + ": a model keeps the user's and the item's columns of its training."));
        requireCrossOfFeatures(trained);
        Spec spec = withMissing(
                given.without(List.of(MISSING)).over(kept), given.find(MISSING).orElse(List.of()));
        spec = nameOf(trained).equals("ratings") ? spec.with(FORMAT, "ratings") : spec;
        requireSameKeys(trained, spec.get(FORMAT), path.orElse("that of the stream"));
        String numbers = model.find(NUMBERS).orElse("bins");
        Require.that(
                given.find(NUMBERS).orElse(numbers).equals(numbers),
                "The model was trained with `numbers` " + numbers + ", which cannot change.");
        Require.that(
                spec.has(SCHEMA)
                        || !trained.isTable()
                        || given.only(List.of(NUMERIC, MULTI, DATES, CROSS)).isEmpty(),
                "The model has no schema, so `numeric`, `multi`, `dates` and `cross` do not apply. Train a new one.");
        return spec;
    }

    /** A model's own cross may have lost a column to a warm start, but a new one would be empty without a sign. */
    private void requireCrossOfFeatures(RecordFormat trained) {
        if (!agrees(CROSS, trained.spec())) {
            List<String> crossed = List.of(
                    given.text(CROSS).orElseThrow().toLowerCase(Locale.ROOT).split("\\s*[,:]\\s*", -1));
            trained.fields()
                    .forEach(field -> Require.that(
                            !field.kind().equals("ignored")
                                    || !crossed.contains(field.name())
                                    || isGivenAKind(field.name()),
                            "`cross` needs features, but column \"" + field.name() + "\" is ignored."));
        }
    }

    private boolean isGivenAKind(String column) {
        return Stream.of(ColumnSettings.CATEGORICAL, NUMERIC, MULTI, DATES)
                        .flatMap(setting -> given.find(setting).orElse(List.of()).stream())
                        .anyMatch(name -> name.strip().equalsIgnoreCase(column))
                && given.find(ColumnSettings.IGNORE).orElse(List.of()).stream()
                        .noneMatch(name -> name.strip().equalsIgnoreCase(column));
    }

    /** A model's spec, by which data may also lack these columns. */
    public static Spec withMissing(Spec model, List<String> columns) {
        return columns.isEmpty()
                ? model
                : model.with(
                        MISSING,
                        Stream.concat(model.find(MISSING).orElse(List.of()).stream(), columns.stream())
                                .distinct()
                                .toList());
    }

    /** The format of a run's other data, such as its test set, which may be another kind of table. */
    static RecordFormat beside(String path, Optional<String> trainingPath, RecordFormat training) throws IOException {
        String name = nameFor(path, training);
        // Where the given format has overruled the name of the training data, the same name is just as wrong here.
        if (name.equals(nameOf(training))
                || nameOf(training).equals("ratings")
                || (trainingPath.isPresent() && byName(path).equals(byName(trainingPath.get())))) {
            return training;
        }
        requireSameKeys(training, name, path);
        return training.with("format", name);
    }

    private static String nameOf(RecordFormat format) {
        return format.spec().get(FORMAT);
    }

    private static boolean isTable(String name) {
        return RecordFormat.of(Spec.EMPTY.with(FORMAT, name)).isTable();
    }

    /** Criteo's files are often called .csv or .tsv, and libffm's and Vowpal Wabbit's have no usual name. */
    private static String nameFor(String path, RecordFormat trained) throws IOException {
        String name = nameOf(trained);
        return byName(path)
                .filter(named -> !(name.equals("criteo") && named.equals("csv")))
                .filter(named -> !(name.equals("debezium-json") && named.equals("json")))
                .orElse(
                        name.equals("parquet") || (BINARY.contains(name) && !KafkaTopic.isNamedBy(path))
                                ? "csv"
                                : name);
    }

    private static void requireSameKeys(RecordFormat trained, String name, String path) {
        Require.that(
                name.equals(nameOf(trained))
                        || (trained.isTable() && isTable(name))
                        || Set.of("libsvm", "libffm").containsAll(List.of(name, nameOf(trained))),
                "The model was trained on " + nameOf(trained) + " data, whose keys mean nothing in " + name
                        + " data such as " + path + ".");
        Require.that(
                !(BINARY.contains(name) || name.equals("debezium-json"))
                        || trained.spec().has(SCHEMA),
                "The model has no schema, so it reads only CSV and JSON, and " + path
                        + (name.equals("parquet") ? " is Parquet." : " is neither."));
    }

    public static Optional<String> byName(String location) throws IOException {
        return KafkaTopic.isNamedBy(location) ? Optional.empty() : ExampleFiles.formatAt(location);
    }
}
