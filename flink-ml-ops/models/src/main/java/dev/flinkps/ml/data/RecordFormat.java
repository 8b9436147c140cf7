package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.Syntax;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.table.Keys;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How records become examples. In a table, names become keys with no vocabulary: a name {@code t} in column {@code c} has the
 * key {@code Keys.of("c=t")}, with {@code c} in lower case. Give a table a schema, with {@code ExampleFiles.withSchema}:
 * without one, each cell is a number if it reads as one. Immutable: each setting returns a new format.
 */
public final class RecordFormat implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final Set<String> TABLES = Set.of("csv", "json", "criteo", "parquet");

    /** With these, a table that has no schema yet is read by one that has only the columns which were declared. */
    private static final Set<String> NEEDING_SCHEMA = Set.of("numeric", "multi", "cross", "dates", "feedback");

    private final TreeMap<String, String> settings;
    private final Labels labels;
    private boolean weightsOptional;
    private boolean names;
    private boolean labelsComeLater;
    private List<String> cells = List.of();

    /** While classes are being found, it hears each label. */
    transient @Nullable Consumer<String> labelListener;

    private transient @Nullable Schema schema;
    private transient @Nullable LabelCheck labelCheck;

    private RecordFormat(Map<String, String> settings, Labels labels) {
        this.settings = new TreeMap<>(settings);
        this.labels = labels;
    }

    /** {@code label index:value index:value ...}, with the indices as keys. */
    public static RecordFormat libSvm() {
        return of(Map.of());
    }

    /** Cells between commas, semicolons, tabs or bars. A file's header names the columns. */
    public static RecordFormat csv() {
        return of(Map.of("format", "csv"));
    }

    /** One object for each record. Nested names are joined with dots. */
    public static RecordFormat jsonLines() {
        return of(Map.of("format", "json"));
    }

    /** Criteo's click logs: a label, 13 numbers and 26 categories, between tabs. */
    public static RecordFormat criteo() {
        return of(Map.of("format", "criteo"));
    }

    /** A user, an item and a rating, as {@link Ratings} makes examples of them. Further cells are ignored. */
    public static RecordFormat ratings() {
        return of(Map.of("format", "ratings")).withLabels(Labels.NUMBER);
    }

    /** Parquet files, whose columns may be lists or nested. */
    public static RecordFormat parquet() {
        return of(Map.of("format", "parquet"));
    }

    /** Vowpal Wabbit's lines: {@code label weight 'id|namespace feature:value ...}. */
    public static RecordFormat vowpalWabbit() {
        return of(Map.of("format", "vw"));
    }

    /** {@code label field:index:value ...}, with the indices as keys. */
    public static RecordFormat libFfm() {
        return of(Map.of("format", "libffm"));
    }

    /**
     * The format that a model was trained with, for data to be scored. It takes the properties of a model, a version or a
     * checkpoint from {@code flink-ps train}, or of one that was saved with {@link #properties}.
     */
    public static RecordFormat ofModel(Map<String, String> properties) {
        return of(Spec.ofModel(properties)).withLabels(Labels.OPTIONAL);
    }

    /** The format that a spec's {@link ColumnSettings} describe, for binary labels. */
    public static RecordFormat of(Spec spec) {
        return of(spec.only(ColumnSettings.ALL).texts());
    }

    /** The format that has these {@link #settings}, for binary labels. */
    public static RecordFormat of(Map<String, String> settings) {
        RecordFormat format = new RecordFormat(Map.of("format", "libsvm"), Labels.BINARY)
                .with("format", settings.getOrDefault("format", "libsvm"));
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            format = format.with(setting.getKey(), setting.getValue());
        }
        return format;
    }

    /** Changes one of the {@link ColumnSettings}, by its name and as its flag would. Only weight, positive and classes also apply to LIBSVM. */
    public RecordFormat with(String setting, String value) {
        Setting<?> known = ColumnSettings.ALL.stream()
                .filter(each -> each.name().equals(setting))
                .findAny()
                .orElseThrow(() -> new BadInputException("A format has no setting " + setting + ", only "
                        + ColumnSettings.ALL.stream().map(Setting::name).toList() + "."));
        String chosen = Spec.EMPTY.withText(known, value).text(known).orElseThrow();
        if (kind().equals("ratings")
                && !Set.of("format", "label", "columns", "weight", "separator", "decimal", "id-spelling")
                        .contains(setting)) {
            throw new BadInputException("The setting " + setting + " does not apply to ratings.");
        }
        if (kind().equals("libsvm") && setting.equals("weight") && !value.matches("[0-9]{1,18}")) {
            throw new BadInputException(
                    "In LIBSVM the weight is named by its index, not as " + BadLine.quoted(value) + ".");
        }
        if (!isTable()
                && !kind().equals("ratings")
                && !Set.of("format", "positive", "classes").contains(setting)
                && !(setting.equals("weight") && kind().equals("libsvm"))) {
            throw new BadInputException(
                    "The setting " + setting + " is for CSV and JSON, but the format is " + kind() + ".");
        }
        RecordFormat copy = withLabels(labels);
        copy.settings.put(setting, chosen);
        copy.labelListener = labelListener;
        return copy;
    }

    public RecordFormat withLabels(Labels labels) {
        RecordFormat copy = new RecordFormat(settings, labels);
        copy.weightsOptional = weightsOptional;
        copy.names = names;
        copy.labelsComeLater = labelsComeLater;
        copy.cells = cells;
        return copy;
    }

    /** Gives each feature its {@link SparseExample#name}, in Vowpal Wabbit's lines and in a table with a schema. It is several times slower. */
    public RecordFormat withNames() {
        RecordFormat copy = withLabels(labels);
        copy.names = true;
        return copy;
    }

    /** In a table with a schema, gives each example the {@link SparseExample#cells} of these columns, whatever their kind. */
    public RecordFormat withCells(List<String> columns) {
        if (!columns.isEmpty() && schema().isEmpty()) {
            throw new BadInputException(
                    "Only a table with a schema has columns by name, and the format is " + kind() + " without one.");
        }
        RecordFormat copy = withLabels(labels);
        copy.cells = columns.stream().map(Cells::normalized).toList();
        return copy;
    }

    boolean hasNames() {
        return names;
    }

    List<String> cells() {
        return cells;
    }

    /**
     * The format with a schema, as {@code ExampleFiles.withSchema} settles it, from some records that stand alone.
     *
     * @throws BadInputException for a bad record
     */
    public RecordFormat withSchemaOf(List<String> records, Consumer<String> warnings) {
        TableSample sample = new TableSample();
        RecordParser parser = SchemaSettler.forSampling(this).parser();
        for (String record : records) {
            byte[] bytes = record.getBytes(UTF_8);
            try {
                Optional.ofNullable(parser.cells(bytes, 0, bytes.length)).ifPresent(sample::add);
            } catch (BadLine e) {
                throw RecordReader.refusal(e);
            }
        }
        return isTable() ? settledOn(sample, warnings) : this;
    }

    /** For data that is only judged, which may lack the weight's column. */
    public RecordFormat withOptionalWeights() {
        RecordFormat copy = withLabels(labels);
        copy.weightsOptional = true;
        return copy;
    }

    /** For impressions, whose labels are in another feed. */
    RecordFormat withLabelsComingLater() {
        RecordFormat copy = withLabels(labels.orNone());
        copy.labelsComeLater = true;
        return copy;
    }

    boolean labelsComeLater() {
        return labelsComeLater;
    }

    boolean needsWeights() {
        return get("weight").isPresent() && !weightsOptional && labels != Labels.OPTIONAL;
    }

    /** What was set, by name. Store it with a model, to read the same features when scoring. */
    public Map<String, String> settings() {
        return Collections.unmodifiableMap(settings);
    }

    /** The settings as properties of a model, for {@link #ofModel} and {@code flink-ps predict}. */
    public Map<String, String> properties() {
        return spec().properties();
    }

    /** What was set, as a spec. */
    public Spec spec() {
        Spec spec = Spec.EMPTY;
        for (Setting<?> setting : ColumnSettings.ALL) {
            String text = settings.get(setting.name());
            spec = text == null ? spec : spec.withText(setting, text);
        }
        return spec;
    }

    /** Whether its records have columns: CSV, JSON, Parquet and Criteo's logs, which can stand in for each other. */
    public boolean isTable() {
        return TABLES.contains(kind());
    }

    /**
     * A column of a schema, or a cross.
     *
     * @param kind in words, such as "category" or "time"
     * @param hasNames whether its first feature in an example is a name, such as an id
     */
    public record Field(String name, String kind, boolean hasNames) {
        /** Whether one record may have several values in it. */
        public boolean holdsLists() {
            return Arrays.stream(Kind.values())
                    .anyMatch(known -> known.isList() && known.description().equals(kind));
        }
    }

    /** By their {@link SparseExample#field numbers}. Columns that the schema lacks share the next number. None without a schema. */
    public List<Field> fields() {
        return Roles.of(this).fields();
    }

    /** The fields that give features, for {@code Learner.withFields}. None without a schema. */
    public List<Integer> featureFields() {
        Roles roles = Roles.of(this);
        List<Column> columns = roles.schema().columns();
        return IntStream.range(0, roles.fields().size())
                .filter(field ->
                        field >= columns.size() || columns.get(field).kind().isFeature())
                .boxed()
                .toList();
    }

    /** In implicit feedback, the user's fields, for {@code Learner.withTowers}. The id's comes first. */
    public List<Integer> userFields() {
        return new Sides(Roles.of(this)).fieldsOf(Sides.USER);
    }

    /** Likewise for the item. */
    public List<Integer> itemFields() {
        return new Sides(Roles.of(this)).fieldsOf(Sides.ITEM);
    }

    /**
     * Reads one record that stands alone.
     *
     * @return empty for a blank record, a comment or a header
     * @throws BadInputException with the reason, for a bad record
     */
    public Optional<SparseExample> parse(String record) {
        return reader().read(record);
    }

    /** For many records that stand alone, which it reads much faster than {@link #parse} does. */
    public RecordReader reader() {
        return new RecordReader(this);
    }

    /**
     * Checks the columns that all records of a source will have.
     *
     * @throws BadInputException if they lack one that training nearly always had
     */
    public void requireUsualColumnsAmong(List<String> columns) {
        new ExpectedColumns(Roles.of(this))
                .requireDeclared(columns.stream().map(Cells::normalized).toList());
    }

    /** The names of the classes by their numbers, or none. */
    public List<String> classes() {
        return get("classes").stream()
                .flatMap(list -> Arrays.stream(list.split("(?<!\\\\),", -1)))
                .map(name -> Cells.trim(name.replace("\\,", ",")))
                .toList();
    }

    Optional<Schema> schema() {
        if (schema == null && settings.containsKey("schema")) {
            schema = Schema.fromJson(requireNonNull(settings.get("schema")));
        } else if (schema == null
                && (kind().equals("parquet") || NEEDING_SCHEMA.stream().anyMatch(settings::containsKey))) {
            // Nothing is stored that could say which syntax a model has learned.
            schema = SchemaSettler.settle(this, Schema.EMPTY.withSyntax(Syntax.FIRST), new TableSample(), unused -> {});
        }
        return Optional.ofNullable(schema);
    }

    /** Whether a whole 32-bit float is to be written with its exact value. Older models have learned its shortest digits. */
    public boolean takesExactFloats() {
        return schema().filter(known -> known.syntax() != Syntax.FIRST).isPresent();
    }

    RecordFormat settledOn(TableSample sample, Consumer<String> warnings) {
        Schema earlier = get("schema").flatMap(unused -> schema()).orElse(Schema.EMPTY);
        RecordFormat named =
                Sides.applyTo(this) ? new Sides(new Roles(this, earlier)).settledOn(sample, warnings) : this;
        return named.with(
                "schema", SchemaSettler.settle(named, earlier, sample, warnings).toJson());
    }

    /** Each copy of a format has its own. */
    LabelCheck labelCheck() {
        if (labelCheck == null) {
            labelCheck = new LabelCheck(labels);
        }
        return labelCheck;
    }

    /** Whether numbers have one spelling in it. */
    boolean isTyped() {
        return kind().equals("json") || kind().equals("parquet");
    }

    boolean hasRawNumbers() {
        return "raw".equals(settings.get("numbers"));
    }

    char decimalMark(char detected) {
        return get("decimal").map(mark -> mark.equals("comma") ? ',' : '.').orElse(detected);
    }

    String kind() {
        return requireNonNull(settings.get("format"));
    }

    public Labels labels() {
        return labels;
    }

    Optional<String> get(String setting) {
        return Optional.ofNullable(settings.get(setting));
    }

    List<String> names(String setting) {
        return get(setting).stream()
                .flatMap(list -> Arrays.stream(list.split(",", -1)))
                .map(Cells::normalized)
                .toList();
    }

    /** For records that stand alone, with no header before them. */
    RecordParser parser() {
        return switch (kind()) {
            case "libsvm" -> new LibSvmParser(this);
            case "ratings" ->
                new RatingsParser(
                        this, names("columns"), CsvParser.separatorOf(this, CsvParser.ANY_SEPARATOR), Numbers.UNKNOWN);
            case "vw" -> new VwParser(this);
            case "libffm" -> new LibFfmParser(this);
            case "parquet" -> throw new BadInputException("Parquet comes in files, and not as single records.");
            case "json" -> schema().isPresent() ? TableParser.json(this, Map.of()) : new JsonRecordParser(this);
            default -> schema().isPresent() ? TableParser.csv(this) : CsvParser.withoutHeader(this);
        };
    }

    /** The settings, with a checksum in place of the schema. */
    @Override
    public String toString() {
        Map<String, String> shown = new TreeMap<>(settings);
        // It changes no example, so a run that was refused may go on with it.
        shown.remove("missing");
        shown.computeIfPresent("schema", (name, json) -> Long.toHexString(Keys.of(json)));
        return shown.toString();
    }
}
