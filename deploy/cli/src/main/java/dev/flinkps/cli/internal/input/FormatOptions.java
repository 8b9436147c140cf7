package dev.flinkps.cli.internal.input;

import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How records become examples. */
public final class FormatOptions {
    /** How one file is spelled, which says nothing about the next. */
    private static final Set<String> OF_ONE_FILE = Set.of("separator", "decimal");

    public static final Set<String> SIDES = Set.of("user", "item", "user-columns", "item-columns");

    @Option(
            names = "--format",
            paramLabel = "NAME",
            description =
                    "csv, json, parquet, criteo, libsvm, vw, libffm or, for mf, ratings. By default the first file's name or first line decides; otherwise it is csv if a column is named, and else libsvm.")
    private @Nullable String format;

    @Option(
            names = "--label",
            paramLabel = "COLUMN",
            description = "By name, or by position from 1 (default: label, class, target, y or click).")
    private @Nullable String label;

    @Option(
            names = "--positive",
            paramLabel = "VALUE",
            description = "The label that means 1, where labels are not 1 and 0, true and false, or yes and no.")
    private @Nullable String positive;

    @Option(
            names = "--columns",
            paramLabel = "A,B,...",
            description = "The names of the columns, for CSV without a header.")
    private @Nullable String columns;

    @Option(
            names = "--categorical",
            paramLabel = "A,B,...",
            description = "Columns whose numbers are names, such as postcodes.")
    private @Nullable String categorical;

    @Option(names = "--numeric", paramLabel = "A,B,...", description = "Columns whose numbers are only amounts.")
    private @Nullable String numeric;

    @Option(names = "--multi", paramLabel = "A,B,...", description = "Columns of lists, such as Comedy|Drama.")
    private @Nullable String multi;

    @Option(
            names = "--dates",
            paramLabel = "A,B,...",
            description = "Columns of dates or times, which give their hour and weekday (default: detected).")
    private @Nullable String dates;

    @Option(
            names = "--date-order",
            paramLabel = "dmy|mdy",
            description = "For dates such as 01/02/2024 (default: detected).")
    private @Nullable String dateOrder;

    @Option(
            names = "--cross",
            paramLabel = "A:B,C:D",
            description = "Columns whose combinations are features too, two to four in each.")
    private @Nullable String cross;

    /** Only traces give these two, which keep their run's options. */
    @Option(names = "--schema", hidden = true)
    private @Nullable String schema;

    @Option(names = "--id-spelling", hidden = true)
    private @Nullable String idSpelling;

    @Option(names = "--ignore", paramLabel = "A,B,...", description = "Columns to leave out.")
    private @Nullable String ignore;

    @Option(
            names = "--missing",
            paramLabel = "A,B,...",
            description =
                    "Columns that a file may lack, though training nearly always had them. Their cells then count as empty.")
    private @Nullable String missing;

    @Option(
            names = "--id",
            paramLabel = "COLUMN",
            description = "Identifies an example in --predictions and with --with-id, and is no feature.")
    private @Nullable String id;

    @Option(names = "--separator", paramLabel = "CHAR|tab", description = "Between cells (default: detected).")
    private @Nullable String separator;

    @Option(names = "--decimal", paramLabel = "point|comma", description = "The decimal sign (default: detected).")
    private @Nullable String decimal;

    @Option(
            names = "--numbers",
            paramLabel = "bins|raw",
            description =
                    "In a table, a number gives bins of its magnitude and its logarithm, which suits any scale (the default), or itself (the default for linear).")
    private @Nullable String numbers;

    @Option(
            names = "--weight",
            paramLabel = "COLUMN",
            description = "Says how often an example counts in training. In LIBSVM, an index.")
    private @Nullable String weight;

    @Option(
            names = "--classes",
            paramLabel = "A,B,...",
            description = "The labels of softmax, up to 1000 (default: those in the files).")
    private @Nullable String classes;

    @Option(names = "--feedback", hidden = true)
    private @Nullable String feedback;

    @Option(
            names = "--user",
            paramLabel = "COLUMN",
            description = "For two-tower, the user's id (default: by its name, or without a header the first column).")
    private @Nullable String user;

    @Option(
            names = "--item",
            paramLabel = "COLUMN",
            description = "For two-tower, the item's id (default: by its name, or without a header the next column).")
    private @Nullable String item;

    @Option(
            names = "--user-columns",
            paramLabel = "A,B,...",
            description = "For two-tower, further columns that describe the user (default: detected).")
    private @Nullable String userColumns;

    @Option(
            names = "--item-columns",
            paramLabel = "A,B,...",
            description = "Likewise for the item, so that a new item can be recommended.")
    private @Nullable String itemColumns;

    private Map<String, String> given() {
        List<@Nullable String> values = Arrays.asList(
                format,
                label,
                positive,
                columns,
                categorical,
                ignore,
                id,
                separator,
                decimal,
                numbers,
                weight,
                classes,
                numeric,
                multi,
                cross,
                dates,
                dateOrder,
                schema,
                idSpelling,
                feedback,
                user,
                item,
                userColumns,
                itemColumns,
                missing);
        Map<String, String> settings = new TreeMap<>();
        for (int i = 0; i < values.size(); i++) {
            String value = values.get(i);
            if (value != null) {
                settings.put(RecordFormat.SETTINGS.get(i), value);
            }
        }
        return settings;
    }

    /** Whether anything says which format the data has. */
    public boolean isKnown(String path) throws IOException {
        return !given().isEmpty() || formatByName(path).isPresent();
    }

    public RecordFormat format(String path, ModelKind kind) throws IOException {
        return format(format == null ? formatByName(path) : Optional.empty(), kind);
    }

    public RecordFormat format(Optional<String> byName, ModelKind kind) {
        Map<String, String> settings = given();
        boolean namesColumns = kind == ModelKind.TWO_TOWER
                || !Set.of("weight", "classes", "positive").containsAll(settings.keySet())
                || (weight != null && !weight.matches("[0-9]+"))
                || (positive != null && !positive.matches("[+-]?[0-9.]+"));
        String chosen =
                (format != null ? format : byName.orElse(namesColumns ? "csv" : "libsvm")).toLowerCase(Locale.ROOT);
        if (kind == ModelKind.MF) {
            Require.that(
                    format == null
                            ? !chosen.equals("parquet")
                            : Set.of("csv", "json", "ratings").contains(chosen),
                    "mf reads ratings as CSV or JSON lines: user, item, rating.");
            chosen = "ratings";
        }
        Require.that(kind == ModelKind.MF || !chosen.equals("ratings"), "--format ratings is for --model mf.");
        settings.put("format", chosen);
        if (kind == ModelKind.TWO_TOWER) {
            Require.that(
                    RecordFormat.of(Map.of("format", chosen)).isTable(),
                    "two-tower reads a table with a user and an item in each row, and not " + chosen + ".");
            settings.put("feedback", "implicit");
        }
        if (kind == ModelKind.LINEAR
                && RecordFormat.of(Map.of("format", chosen)).isTable()) {
            settings.putIfAbsent("numbers", "raw");
        }
        return forTraining(settings, kind);
    }

    private RecordFormat forTraining(Map<String, String> settings, ModelKind kind) {
        Require.that(
                kind.isBinary() || kind == ModelKind.TWO_TOWER || positive == null,
                "--positive is for models of two classes, and not for " + kind.id() + ".");
        Require.that(
                kind == ModelKind.TWO_TOWER
                        || Stream.of(feedback, user, item, userColumns, itemColumns)
                                .allMatch(Objects::isNull),
                "--user, --item, --user-columns and --item-columns are for two-tower.");
        return RecordFormat.of(settings).withLabels(kind.isBinary() ? Labels.BINARY : Labels.NUMBER);
    }

    /** The format for a run that goes on from a checkpoint or a model with these properties. */
    RecordFormat formatAfter(String path, ModelKind kind, Map<String, String> properties) throws IOException {
        return properties.containsKey("--format") ? forTraining(inherited(path, properties), kind) : format(path, kind);
    }

    /** The format for data to be scored: that of the model's training, except for what is given or plain from the name. */
    public RecordFormat formatFor(String path, Map<String, String> modelProperties) throws IOException {
        Require.that(
                classes == null || classes.equals(modelProperties.get("--classes")),
                "Leave out --classes: a model keeps those of its training.");
        Require.that(
                cross == null || cross.equalsIgnoreCase(modelProperties.get("--cross")),
                "Leave out --cross: a model keeps those of its training.");
        return RecordFormat.of(inherited(path, modelProperties)).withLabels(Labels.OPTIONAL);
    }

    private Map<String, String> inherited(String path, Map<String, String> properties) throws IOException {
        RecordFormat trained = RecordFormat.ofModel(properties);
        Map<String, String> settings = new TreeMap<>(trained.settings());
        if (!DataOptions.absolute(path).equals(properties.get("--data"))) {
            settings.keySet().removeAll(OF_ONE_FILE);
            settings.put("format", kindFor(path, trained));
        }
        given().forEach((setting, value) -> Require.that(
                !SIDES.contains(setting) || value.equalsIgnoreCase(settings.get(setting)),
                "Leave out --" + setting + ": a model keeps the user's and the item's columns of its training."));
        settings.putAll(given());
        if (missing != null && trained.settings().containsKey("missing")) {
            settings.put("missing", withMissing(properties, missing).getOrDefault("--missing", missing));
        }
        requireCrossOfFeatures(trained);
        String kind = kindOf(trained).equals("ratings")
                ? "ratings"
                : settings.getOrDefault("format", "").toLowerCase(Locale.ROOT);
        settings.put("format", kind);
        requireSameKeys(trained, kind, path);
        String trainedNumbers = trained.settings().getOrDefault("numbers", "bins");
        Require.that(
                numbers == null || numbers.equalsIgnoreCase(trainedNumbers),
                "The model was trained with --numbers " + trainedNumbers + ", which cannot change.");
        Require.that(
                settings.containsKey("schema")
                        || !trained.isTable()
                        || (numeric == null && multi == null && dates == null && cross == null),
                "The model has no schema, so --numeric, --multi, --dates and --cross do not apply. Train a new one.");
        return settings;
    }

    /** A model's own cross may have lost a column to a warm start, but a new one would be empty without a sign. */
    private void requireCrossOfFeatures(RecordFormat trained) {
        if (cross != null && !cross.equalsIgnoreCase(trained.settings().get("cross"))) {
            List<String> crossed = List.of(cross.toLowerCase(Locale.ROOT).split("\\s*[,:]\\s*", -1));
            trained.fields()
                    .forEach(field -> Require.that(
                            !field.kind().equals("ignored") || !crossed.contains(field.name()),
                            "--cross needs features, but column \"" + field.name() + "\" is ignored."));
        }
    }

    /** A model's properties, by which data may also lack these columns. They are separated by commas, and may be none. */
    public static Map<String, String> withMissing(Map<String, String> properties, String columns) {
        Map<String, String> result = new TreeMap<>(properties);
        if (!columns.isEmpty()) {
            result.merge(
                    "--missing",
                    columns,
                    (earlier, more) -> Stream.of((earlier + "," + more).split(",", -1))
                            .distinct()
                            .collect(Collectors.joining(",")));
        }
        return result;
    }

    /** The columns of --missing, or an empty text. */
    public String missing() {
        return missing == null ? "" : missing;
    }

    /** The format of a run's other data, such as its test set, which may be another kind of table. */
    RecordFormat formatBeside(String path, String trainingPath, RecordFormat training) throws IOException {
        String kind = kindFor(path, training);
        // Where --format has overruled the name of the training data, the same name is just as wrong here.
        if (kind.equals(kindOf(training))
                || kindOf(training).equals("ratings")
                || formatByName(path).equals(formatByName(trainingPath))) {
            return training;
        }
        requireSameKeys(training, kind, path);
        return training.with("format", kind);
    }

    private static String kindOf(RecordFormat format) {
        return format.settings().getOrDefault("format", "");
    }

    /** Criteo's files are often called .csv or .tsv, and libffm's and Vowpal Wabbit's have no usual name. */
    private static String kindFor(String path, RecordFormat trained) throws IOException {
        String kind = kindOf(trained);
        return formatByName(path)
                .filter(named -> !(kind.equals("criteo") && named.equals("csv")))
                .orElse(kind.equals("parquet") ? "csv" : kind);
    }

    private static void requireSameKeys(RecordFormat trained, String kind, String path) {
        RecordFormat other = RecordFormat.of(Map.of("format", kind));
        Require.that(
                kind.equals(kindOf(trained))
                        || (trained.isTable() && other.isTable())
                        || Set.of("libsvm", "libffm").containsAll(List.of(kind, kindOf(trained))),
                "The model was trained on " + kindOf(trained) + " data, whose keys mean nothing in " + kind
                        + " data such as " + path + ".");
        Require.that(
                !kind.equals("parquet") || trained.settings().containsKey("schema"),
                "The model has no schema, so it reads only CSV and JSON, and " + path + " is Parquet.");
    }

    /** Warns of options that were given, and that this format has no use for. */
    void warnOfUnused(RecordFormat used, Consumer<String> warnings) {
        Stream.of("columns", "separator", "decimal")
                .filter(setting -> given().containsKey(setting)
                        && Set.of("json", "parquet").contains(kindOf(used)))
                .forEach(setting ->
                        warnings.accept("--" + setting + " is for CSV, and does nothing for " + kindOf(used) + "."));
    }

    private static Optional<String> formatByName(String location) throws IOException {
        return KafkaTopic.isNamedBy(location) ? Optional.empty() : ExampleFiles.formatAt(location);
    }
}
