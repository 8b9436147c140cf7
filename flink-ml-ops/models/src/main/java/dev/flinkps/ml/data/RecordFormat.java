package dev.flinkps.ml.data;

import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.ITEM;
import static dev.flinkps.ml.spec.ColumnSettings.USER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.parser.ExpectedColumns;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.LabelRule;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.parser.UserItemColumns;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.Syntax;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How records become examples. In a table, names become keys with no vocabulary: a name {@code t} in column {@code c} has the
 * key {@code Keys.of("c=t")}, with {@code c} in lower case. Give a table a schema, with {@code ExampleFiles.withSchema}:
 * without one, each cell is a number if it reads as one. Immutable: each setting returns a new format.
 */
public final class RecordFormat implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Format format;

    private RecordFormat(Format format) {
        this.format = format;
    }

    /** For the library's own readers, as {@link #unwrap} is. */
    public static RecordFormat wrap(Format format) {
        return new RecordFormat(format);
    }

    /** For the library's own readers. The result is internal, and may change with any release. */
    public Format unwrap() {
        return format;
    }

    /** {@code label index:value index:value ...}, with the indices as keys. */
    public static RecordFormat libSvm() {
        return of(Spec.EMPTY);
    }

    /** Cells between commas, semicolons, tabs or bars. A file's header names the columns. */
    public static RecordFormat csv() {
        return of(Spec.EMPTY.with(FORMAT, "csv"));
    }

    /** One object for each record. Nested names are joined with dots. */
    public static RecordFormat jsonLines() {
        return of(Spec.EMPTY.with(FORMAT, "json"));
    }

    /** Criteo's click logs: a label, 13 numbers and 26 categories, between tabs. */
    public static RecordFormat criteo() {
        return of(Spec.EMPTY.with(FORMAT, "criteo"));
    }

    /** A user, an item and a rating, as {@link Ratings} makes examples of them. Further cells are ignored. */
    public static RecordFormat ratings() {
        return of(Spec.EMPTY.with(FORMAT, "ratings")).withLabels(Labels.NUMBER);
    }

    /** Parquet files, whose columns may be lists or nested. */
    public static RecordFormat parquet() {
        return of(Spec.EMPTY.with(FORMAT, "parquet"));
    }

    /** Vowpal Wabbit's lines: {@code label weight 'id|namespace feature:value ...}. */
    public static RecordFormat vowpalWabbit() {
        return of(Spec.EMPTY.with(FORMAT, "vw"));
    }

    /** {@code label field:index:value ...}, with the indices as keys. */
    public static RecordFormat libFfm() {
        return of(Spec.EMPTY.with(FORMAT, "libffm"));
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
        return wrap(Format.of(spec));
    }

    /** The format that has these {@link #settings}, for binary labels. */
    public static RecordFormat of(Map<String, String> settings) {
        Spec spec = Spec.EMPTY;
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            spec = spec.withText(named(setting.getKey()), setting.getValue());
        }
        return of(spec);
    }

    private static Setting<?> named(String name) {
        return ColumnSettings.ALL.stream()
                .filter(each -> each.name().equals(name))
                .findAny()
                .orElseThrow(() -> new BadInputException("A format has no setting " + name + ", only "
                        + ColumnSettings.ALL.stream().map(Setting::name).toList() + "."));
    }

    /** Changes one of the {@link ColumnSettings}, by its name and as its flag would. Only weight, positive and classes also apply to LIBSVM. */
    public RecordFormat with(String setting, String value) {
        return wrap(format.with(named(setting), value));
    }

    public RecordFormat withLabels(Labels labels) {
        return wrap(format.withLabels(LabelRule.valueOf(labels.name())));
    }

    /** Gives each feature its {@link SparseExample#name}, in Vowpal Wabbit's lines and in a table with a schema. It is several times slower. */
    public RecordFormat withNames() {
        return wrap(format.withNames());
    }

    /** In a table with a schema, gives each example the {@link SparseExample#cells} of these columns, whatever their kind. */
    public RecordFormat withCells(List<String> columns) {
        return wrap(format.withCells(columns));
    }

    /**
     * The format with a schema, as {@code ExampleFiles.withSchema} settles it, from some records that stand alone.
     *
     * @throws BadInputException for a bad record
     */
    public RecordFormat withSchemaOf(List<String> records, Consumer<String> warnings) {
        TableSample sample = new TableSample();
        RecordParser parser = format.forSampling().parser();
        for (String record : records) {
            byte[] bytes = record.getBytes(UTF_8);
            try {
                Optional.ofNullable(parser.cells(bytes, 0, bytes.length)).ifPresent(sample::add);
            } catch (BadLine e) {
                throw RecordReader.refusal(e);
            }
        }
        return isTable() ? wrap(format.settledOn(sample, warnings)) : this;
    }

    /** Leaves the features from events missing, where by default a record must give them. It suits a reader that wants only the other columns. */
    public RecordFormat withoutFeatureValues() {
        return wrap(format.withFeaturesComingLater());
    }

    /** For data that is only judged, which may lack the weight's column. */
    public RecordFormat withOptionalWeights() {
        return wrap(format.withOptionalWeights());
    }

    /** What was set, by name. Store it with a model, to read the same features when scoring. */
    public Map<String, String> settings() {
        return spec().texts();
    }

    /** The settings as properties of a model, for {@link #ofModel} and {@code flink-ps predict}. */
    public Map<String, String> properties() {
        return spec().properties();
    }

    /** What was set, as a spec. */
    public Spec spec() {
        return format.spec();
    }

    /** Whether its records have columns: CSV, JSON, Parquet and Criteo's logs, which can stand in for each other. */
    public boolean isTable() {
        return format.isTable();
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
        Roles roles = Roles.of(format);
        List<List<String>> crosses = roles.crosses(List.of());
        Set<String> reserved = crosses.stream().map(Schema::reservedFor).collect(Collectors.toSet());
        return Stream.concat(
                        roles.schema().columns().stream()
                                .map(column -> column.kind() == Kind.RESERVED
                                        ? new Field(
                                                column.name().strip(),
                                                reserved.contains(column.name()) ? "cross" : "unused",
                                                false)
                                        : new Field(
                                                column.name(),
                                                column.kind().description(),
                                                column.kind().hasNames())),
                        crosses.stream()
                                .filter(cross -> roles.schema().placeOf(Schema.reservedFor(cross)) < 0)
                                .map(cross -> new Field(String.join(":", cross), "cross", false)))
                .toList();
    }

    /** The fields that give features, for {@code Learner.withFields}. None without a schema. */
    public List<Integer> featureFields() {
        List<Column> columns = Roles.of(format).schema().columns();
        List<Field> fields = fields();
        return IntStream.range(0, fields.size())
                .filter(field -> fields.get(field).kind().equals("cross")
                        || columns.get(field).kind().isFeature())
                .boxed()
                .toList();
    }

    /**
     * A field that has the keys of another.
     *
     * @param length how many elements a history keeps, or 0 for a field that is none
     */
    public record Sharing(int field, int owner, int length) implements Serializable {}

    /** The schema's histories, and its other columns that share embeddings. */
    public List<Sharing> sharing() {
        Schema schema = Roles.of(format).schema();
        return schema.columns().stream()
                .filter(column -> !column.reading().owner().isEmpty())
                .map(column -> new Sharing(
                        schema.placeOf(column.name()),
                        schema.placeOf(column.reading().owner()),
                        column.reading().length()))
                .toList();
    }

    /** Whether a column of the schema is a feature that is computed from events. */
    public boolean isDerived(String column) {
        return Roles.of(format).schema().isDerived(column);
    }

    /** Tells the fields of those features. */
    public IntPredicate derivedFields() {
        List<Column> columns = Roles.of(format).schema().columns();
        return field -> field < columns.size() && columns.get(field).reading().derived();
    }

    /** The field of the column with this name or position, or -1. */
    public int fieldOf(String column) {
        Roles roles = Roles.of(format);
        return roles.schema().placeOf(roles.nameOf(Cells.normalized(column), List.of()));
    }

    /** In the order of an example's {@linkplain SparseExample#label(int) labels}. None for a format with a single label. */
    public List<HeadSpec> heads() {
        return format.heads();
    }

    /** In implicit feedback, the user's fields, for {@code Learner.withTowers}. The id's comes first. */
    public List<Integer> userFields() {
        return new UserItemColumns(Roles.of(format)).fieldsOf(USER);
    }

    /** Likewise for the item. */
    public List<Integer> itemFields() {
        return new UserItemColumns(Roles.of(format)).fieldsOf(ITEM);
    }

    /**
     * Reads one record that stands alone.
     *
     * @return empty for a blank record, a comment or a header
     * @throws BadInputException with the reason, for a bad record
     */
    public Optional<SparseExample> parse(String record) {
        return reader().read(record).map(SparseExample::writtenOut);
    }

    /** For many records that stand alone, which it reads much faster than {@link #parse} does. */
    public RecordReader reader() {
        return new RecordReader(format);
    }

    /**
     * Checks the columns that all records of a source will have.
     *
     * @throws BadInputException if they lack one that training nearly always had
     */
    public void requireUsualColumnsAmong(List<String> columns) {
        new ExpectedColumns(Roles.of(format))
                .requireDeclared(columns.stream().map(Cells::normalized).toList());
    }

    /** The names of the classes by their numbers, or none. */
    public List<String> classes() {
        return format.classes();
    }

    /** Whether a whole 32-bit float is to be written with its exact value. Older models have learned its shortest digits. */
    public boolean takesExactFloats() {
        return format.schema().filter(known -> known.syntax() != Syntax.FIRST).isPresent();
    }

    public Labels labels() {
        return Labels.valueOf(format.labels().name());
    }

    /** The settings, with a checksum in place of the schema. */
    @Override
    public String toString() {
        return format.toString();
    }
}
