package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.MISSING;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The columns that data must have to suit a schema. Without a column that training nearly always had, a model gives wrong scores that
 * look like right ones. A column with an empty value is there, since its writer knew of it.
 */
public final class ExpectedColumns {
    /** Records may leave a column out by chance. Where that is less likely than this, they are taken to lack it. */
    private static final double UNLIKELY = 1e-3;

    private final Roles roles;

    /** Those that most records of training had, and that no setting excuses. */
    private final List<Column> expected;

    private final List<String> ignored;
    private final Set<String> excused = new HashSet<>();

    /** The schema's columns, and the objects that they are nested in. */
    private final Set<String> known = new HashSet<>();

    public ExpectedColumns(Roles roles) {
        this.roles = roles;
        ignored = roles.listed(IGNORE, List.of());
        excused.addAll(ignored);
        excused.addAll(roles.listed(MISSING, List.of()));
        FeatureColumns features = new FeatureColumns(roles);
        roles.schema().columns().stream()
                .filter(column -> column.reading().derived())
                .map(Column::name)
                .forEach(excused::add);
        known.addAll(features.names());
        expected = Stream.concat(
                        SchemaSettler.featuresOf(roles.schema()).stream()
                                .filter(column -> !column.rare() && !mayLack(column.name())),
                        features.keysThatAreNoFeatures())
                .toList();
        roles.schema().columns().forEach(column -> withParents(column.name()).forEach(known::add));
        known.addAll(roles.labelNames(List.of()));
        Stream.of(ID, WEIGHT).forEach(setting -> known.addAll(roles.listed(setting, List.of())));
    }

    private static Stream<String> withParents(String name) {
        return Stream.iterate(name.length(), end -> end >= 0, end -> name.lastIndexOf('.', end - 1))
                .map(end -> name.substring(0, end));
    }

    /** Whether a setting says that the column is not needed. */
    public boolean mayLack(String column) {
        return withParents(column).anyMatch(excused::contains);
    }

    /** Whether the model has never heard of a column, which may then be a misspelling of one that it has. */
    boolean isUnknown(String name) {
        return !known.contains(name)
                && !Names.isRowIndex(name)
                && ignored.stream().noneMatch(other -> Names.isOrHolds(other, name));
    }

    /** In JSON, a null in place of an object stands for all of its fields. */
    private List<Column> absentFrom(Collection<String> names, boolean nested) {
        Set<String> present = Set.copyOf(names);
        return expected.stream()
                .filter(column -> nested
                        ? withParents(column.name()).noneMatch(present::contains)
                        : !present.contains(column.name()))
                .toList();
    }

    /** Whether no further record could show a column that is expected. */
    public boolean areAllAmong(Collection<String> names) {
        return absentFrom(names, true).isEmpty();
    }

    /** For a file that lists its columns. Parquet does not list the entries of its maps, so there only the records show nested ones. */
    void requireInHeader(List<String> names) {
        boolean parquet = roles.format().is(FormatKind.PARQUET);
        require(
                absentFrom(names, false).stream()
                        .filter(column -> !parquet || !column.name().contains("."))
                        .toList(),
                names);
    }

    /** For columns that a query names once for all its rows. A name also stands for the fields that are nested in it. */
    public void requireDeclared(List<String> names) {
        List<String> lacking = absentFrom(names, true).stream()
                .filter(Column::isUsual)
                .map(Column::name)
                .toList();
        if (!lacking.isEmpty()) {
            throw new BadInputException("The input " + describe(lacking, List.of())
                    + ". If the values are truly missing, pass NULL for them.");
        }
    }

    /** For so many records, each of which names its own columns. */
    public void requireInRecords(Collection<String> names, int records) {
        if (records > 0) {
            boolean suspect = names.stream().anyMatch(this::isUnknown);
            require(
                    absentFrom(names, roles.format().isTyped()).stream()
                            .filter(column -> (suspect && column.isUsual())
                                    || Math.pow(1 - Math.max(0.5, column.usual()), records) < UNLIKELY)
                            .toList(),
                    names);
        }
    }

    private void require(List<Column> absent, Collection<String> names) {
        List<String> unknown = names.stream().filter(this::isUnknown).toList();
        // A stream's model adapts when a column is given up, but would learn nothing more if each later file were
        // refused.
        LabelRule labels = roles.format().labels();
        boolean stream = labels == LabelRule.BINARY_OR_NONE || labels == LabelRule.NUMBER_OR_NONE;
        List<String> lacking = absent.stream()
                .filter(column ->
                        stream ? column.isUsual() && !unknown.isEmpty() : column.isUsual() || !unknown.isEmpty())
                .map(Column::name)
                .toList();
        if (!lacking.isEmpty()) {
            SchemaSettler.requireAnyFeature(roles.schema(), names);
            throw new BadInputException(
                    "The data " + describe(lacking, unknown)
                            + ". Correct the names. If the values are truly missing, name their columns with the setting `missing`.");
        }
    }

    private static String describe(List<String> lacking, List<String> unknown) {
        return "lacks the model's " + named(lacking) + ", which most records of training had"
                + (unknown.isEmpty() ? "" : ", and has the unknown " + named(unknown));
    }

    private static String named(List<String> columns) {
        return (columns.size() == 1 ? "column " : "columns ") + BadLine.quoted(columns);
    }

    /** For a record that stands alone. It may leave out any column, unless it also has an unknown one. */
    void requireIn(TableRow row) throws BadLine {
        List<String> names = row.namesInRecord();
        if (names.stream().noneMatch(this::isUnknown)) {
            return;
        }
        List<String> lacking = absentFrom(names, true).stream()
                .filter(Column::isUsual)
                .map(Column::name)
                .toList();
        if (!lacking.isEmpty()) {
            List<String> unknown = names.stream().filter(this::isUnknown).toList();
            throw new BadLine("it " + (unknown.size() == names.size() ? "has none of the model's columns: it " : "")
                    + describe(lacking, unknown) + ". Correct the names, or give null for a value that is missing");
        }
    }
}
