package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CATEGORICAL;
import static dev.flinkps.ml.spec.ColumnSettings.CROSS;
import static dev.flinkps.ml.spec.ColumnSettings.DATES;
import static dev.flinkps.ml.spec.ColumnSettings.FEEDBACK;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.MISSING;
import static dev.flinkps.ml.spec.ColumnSettings.MULTI;
import static dev.flinkps.ml.spec.ColumnSettings.NUMERIC;
import static dev.flinkps.ml.spec.ColumnSettings.SEQUENCE;
import static dev.flinkps.ml.spec.ColumnSettings.SHARE;
import static dev.flinkps.ml.spec.ColumnSettings.USER;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.spec.Setting;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Gives a format its schema: from what the user has said of the columns, and from a sample of the data. */
public final class SchemaSettler {
    private static final List<Map.Entry<Setting<?>, Kind>> DECLARATIONS = List.of(
            Map.entry(IGNORE, Kind.IGNORED),
            Map.entry(WEIGHT, Kind.WEIGHT),
            Map.entry(ID, Kind.ID),
            Map.entry(CATEGORICAL, Kind.CATEGORY),
            Map.entry(NUMERIC, Kind.NUMBER),
            Map.entry(MULTI, Kind.LIST),
            Map.entry(DATES, Kind.TIME));

    /** A field that so many JSON records lack is taken to be misspelled. */
    private static final int TELLING_RECORDS = 100;

    private final Format format;
    private final Roles roles;
    private final TableSample sample;
    private final List<String> names;
    private final Consumer<String> warnings;
    private final Map<String, Kind> declared = new LinkedHashMap<>();
    private boolean revises;

    /** The format's schema is empty, or that of a model which is to learn on. */
    private SchemaSettler(Roles roles, TableSample sample, Consumer<String> warnings) {
        this.roles = roles;
        this.sample = sample;
        this.warnings = warnings;
        format = roles.format();
        names = Stream.concat(sample.cells().keySet().stream(), new FeatureColumns(roles).names().stream())
                .distinct()
                .toList();
    }

    public static List<Column> featuresOf(Schema schema) {
        return schema.columns().stream()
                .filter(column -> column.kind().isFeature())
                .toList();
    }

    public static void requireAnyFeature(Schema schema, Collection<String> names) {
        List<Column> features = featuresOf(schema).stream()
                .filter(column -> !column.reading().derived())
                .toList();
        if (schema.isSampled()
                && features.stream().anyMatch(column -> !column.rare())
                && features.stream().noneMatch(column -> names.contains(column.name()))) {
            throw new BadInputException("None of the model's columns is there. It has "
                    + BadLine.quoted(features.stream().map(Column::name).toList()) + ", and the data has "
                    + BadLine.quoted(List.copyOf(names))
                    + ". If the file has no header, name its columns with the setting `columns`.");
        }
    }

    public static Schema settle(Format format, Schema earlier, TableSample sample, Consumer<String> warnings) {
        return new SchemaSettler(new Roles(format, earlier), sample, warnings).settle();
    }

    /**
     * For a stream that is resumed: the earlier schema with the columns that the format names now, and no others of the sample. Each field keeps its
     * number.
     */
    public static Schema revise(Format format, Format earlier, TableSample sample, Consumer<String> warnings) {
        Roles before = Roles.of(earlier);
        Schema schema = before.schema();
        Roles roles = new Roles(format, schema);
        List<String> ignored = roles.listed(IGNORE, List.of());
        List<String> named = Stream.of(CATEGORICAL, NUMERIC, MULTI, DATES, SEQUENCE, SHARE)
                .flatMap(setting -> format.names(setting).stream())
                .map(given -> roles.nameOf(given.replaceFirst(":.*", "").strip(), List.of()))
                .toList();
        // An ignored column that is named now is settled as a new one, and then put back in its place.
        Predicate<Column> comesBack = column -> column.kind() == Kind.IGNORED
                && named.stream().anyMatch(name -> Names.isOrHolds(name, column.name()))
                && ignored.stream().noneMatch(name -> Names.isOrHolds(name, column.name()));
        SchemaSettler settler = new SchemaSettler(
                new Roles(
                        format,
                        schema.withColumns(schema.columns().stream()
                                .map(column -> comesBack.test(column)
                                        ? Column.of(" was " + column.name(), Kind.RESERVED)
                                        : column)
                                .toList())),
                sample,
                warnings);
        settler.revises = true;
        Schema settled = settler.settle();
        List<Column> columns = new ArrayList<>();
        schema.columns()
                .forEach(column -> columns.add(settled.column(column.name()).orElse(column)));
        before.crosses(List.of()).forEach(cross -> reserve(Schema.reservedFor(cross), columns));
        // Waiting examples have the entries of maps that the schema lacks under the next number.
        reserve(" " + columns.size(), columns);
        settled.columns().stream()
                .filter(column -> schema.placeOf(column.name()) < 0 && settler.declared.containsKey(column.name()))
                .forEach(columns::add);
        roles.crosses(List.of()).forEach(cross -> reserve(Schema.reservedFor(cross), columns));
        return schema.withColumns(columns);
    }

    private static void reserve(String name, List<Column> columns) {
        if (columns.stream().noneMatch(column -> column.name().equals(name))) {
            columns.add(Column.of(name, Kind.RESERVED));
        }
    }

    private Schema settle() {
        int label = roles.label(names);
        if (!format.heads().isEmpty()) {
            roles.labelNames(names).forEach(name -> declared.put(name, Kind.LABEL));
        } else if (label >= 0 || format.has(LABEL)) {
            declared.put(label >= 0 ? names.get(label) : roles.labelNames(names).get(0), Kind.LABEL);
        }
        for (Map.Entry<Setting<?>, Kind> declaration : DECLARATIONS) {
            roles.listed(declaration.getKey(), names)
                    .forEach(name -> declare(declaration.getKey(), name, declaration.getValue()));
        }
        if (format.is(FormatKind.CRITEO)) {
            names.stream()
                    .filter(name -> name.startsWith("c"))
                    .forEach(name -> declared.putIfAbsent(name, Kind.CATEGORY));
        }
        List<SharedColumns> shared = SharedColumns.of(roles, names);
        shared.forEach(this::declareShared);
        format.features()
                .forEach(feature -> declared.putIfAbsent(
                        Cells.normalized(feature.name()), feature.length() > 0 ? Kind.LIST : Kind.NUMBER));
        roles.crosses(names).forEach(this::declareCross);
        if (format.has(FEEDBACK)) {
            declareUserAndItem(new UserItemColumns(roles));
        }
        char separator = format.isTyped() ? RowReader.TYPED : sample.separator();
        new ExpectedColumns(roles).requireInRecords(names, revises ? 0 : sample.rows());
        Schema sampled = sample.settle(
                withNewRoles(roles.schema()),
                declared,
                RowReader.spellingsOf(roles, separator, sample.cells()),
                format.hasRawNumbers(),
                format.isTyped());
        for (SharedColumns pair : shared) {
            sampled = pair.applyTo(sampled, roles.schema(), sample, warnings);
        }
        Schema schema = new FeatureColumns(roles).markedIn(sampled);
        review(schema);
        for (String name : roles.listed(MISSING, names)) {
            if (schema.isSampled()
                    && schema.columns().stream().noneMatch(column -> Names.isOrHolds(name, column.name()))) {
                throw new BadInputException("The setting `missing` names " + BadLine.quoted(name)
                        + ", but the model has only "
                        + BadLine.quoted(
                                featuresOf(schema).stream().map(Column::name).toList()) + ".");
            }
        }
        return schema;
    }

    /** A feature of the earlier model that this run does not learn must give no features to any scorer. */
    private Schema withNewRoles(Schema earlier) {
        List<String> ignored = roles.listed(IGNORE, names);
        Schema schema = earlier;
        for (Column column : featuresOf(earlier)) {
            Kind role = ignored.stream().anyMatch(name -> Names.isOrHolds(name, column.name()))
                    ? Kind.IGNORED
                    : declared.get(column.name());
            if (role == Kind.IGNORED || role == Kind.LABEL || role == Kind.WEIGHT) {
                schema = schema.withRole(column.name(), role);
            }
        }
        return schema;
    }

    private void declareUserAndItem(UserItemColumns pair) {
        for (Setting<String> owner : UserItemColumns.BOTH) {
            boolean isHistory = owner.equals(USER) && pair.histories(names).contains(pair.idOf(owner, names));
            if (!isHistory) {
                declare(owner, pair.idOf(owner, names), Kind.CATEGORY);
            }
            if (!isHistory && declared.getOrDefault(pair.idOf(owner, names), Kind.IGNORED) != Kind.CATEGORY) {
                throw new BadInputException("Column " + BadLine.quoted(pair.idOf(owner, names)) + " is the "
                        + owner.name() + ", and can have no other role.");
            }
            for (String name : pair.furtherOf(owner, names)) {
                if (names.stream().noneMatch(other -> Names.isOrHolds(name, other))) {
                    reportUnmatched(UserItemColumns.furtherColumns(owner), name);
                    declared.putIfAbsent(name, Kind.OPEN);
                }
            }
        }
        for (String name : names) {
            if (UserItemColumns.BOTH.stream()
                    .noneMatch(owner -> name.equals(pair.idOf(owner, names)) || pair.isFurther(owner, name, names))) {
                declared.compute(name, (unused, kind) -> kind == null || kind.isFeature() ? Kind.IGNORED : kind);
            }
        }
    }

    private void declare(Setting<?> setting, String name, Kind kind) {
        List<String> matches =
                names.stream().filter(other -> Names.isOrHolds(name, other)).toList();
        if (matches.isEmpty()) {
            reportUnmatched(setting, name);
        }
        for (String match : matches.isEmpty() ? List.of(name) : matches) {
            Kind other = declared.putIfAbsent(match, kind);
            if (other == Kind.CATEGORY && kind == Kind.LIST) {
                declared.put(match, kind);
            } else if (other != null && other != kind && other.isFeature()) {
                throw new BadInputException("Column " + BadLine.quoted(match) + " is given as a " + other.description()
                        + ", and also with the setting " + setting + ".");
            }
            roles.schema()
                    .column(match)
                    .filter(column -> kind.isFeature())
                    .ifPresent(column -> requireKind(column, setting, kind));
        }
    }

    private static void requireKind(Column column, Setting<?> setting, Kind kind) {
        if (column.kind().isFeature() && !column.kind().suits(kind)) {
            throw new BadInputException("The model has learned column " + BadLine.quoted(column.name()) + " as "
                    + column.kind().description() + ", which the setting " + setting
                    + " cannot change. Send it under a new name, and drop this one with the setting `ignore`.");
        }
    }

    private void reportUnmatched(Setting<?> setting, String name) {
        if (sample.rows() == 0 || roles.schema().placeOf(name) >= 0 || format.isOnlyScored()) {
            return;
        }
        if (!format.isJson()) {
            throw new BadInputException("There is no column " + BadLine.quoted(name) + " for the setting " + setting
                    + ", only " + BadLine.quoted(names) + ".");
        }
        if (roles.listed(MISSING, names).contains(name)) {
            return;
        }
        String problem = "The setting " + setting + " names " + BadLine.quoted(name) + ", which none of the "
                + (revises ? "latest " : "first ") + sample.rows() + " records has. They have " + BadLine.quoted(names)
                + ".";
        // A stream's records may have their ids in their keys.
        if (sample.rows() >= TELLING_RECORDS && !setting.equals(ID)) {
            throw new BadInputException(
                    problem + " If only later records have it, name it with the setting `missing` too.");
        }
        warnings.accept(problem);
    }

    /** An owner that holds lists stays a list, so only one of whole numbers must be told that they are names. */
    private void declareShared(SharedColumns pair) {
        for (String name : List.of(pair.column(), pair.owner())) {
            if (!names.contains(name)) {
                reportUnmatched(pair.setting(), name);
            }
            if (pair.length() > 0
                    && name.equals(pair.column())
                    && declared.getOrDefault(name, Kind.CATEGORY) == Kind.CATEGORY) {
                declared.put(name, Kind.LIST);
            }
            declared.putIfAbsent(name, sample.holdsLists(name) ? Kind.LIST : Kind.CATEGORY);
        }
    }

    private void declareCross(List<String> cross) {
        if (cross.size() < 2 || cross.size() > 4 || cross.stream().distinct().count() < cross.size()) {
            throw new BadInputException(
                    "A cross has two to four different columns, as in the setting `cross=city:hour,user:genre`, but one is "
                            + BadLine.quoted(String.join(":", cross)) + ".");
        }
        for (String name : cross) {
            if (!names.contains(name)) {
                reportUnmatched(CROSS, name);
            }
            declared.putIfAbsent(name, Kind.OPEN);
        }
    }

    private void review(Schema schema) {
        for (String name : roles.crosses(names).stream().flatMap(List::stream).toList()) {
            Kind kind = schema.column(name).orElseThrow().kind();
            // An earlier model's cross keeps its field, and gives no features once one of its columns is ignored.
            if (!kind.isFeature() && !(kind == Kind.IGNORED && roles.schema().placeOf(name) >= 0)) {
                throw new BadInputException("The setting `cross` needs features, but column " + BadLine.quoted(name)
                        + " is " + (kind == Kind.IGNORED ? "" : "the ") + kind.description() + ".");
            }
        }
        for (Column column : schema.columns()
                .subList(roles.schema().columns().size(), schema.columns().size())) {
            if (column.kind() == Kind.CATEGORY
                    && !revises
                    && !declared.containsKey(column.name())
                    && sample.mayHoldLists(column.name())) {
                warnings.accept(
                        "Column " + BadLine.quoted(column.name())
                                + " looks like lists, but each cell counts as one name. Pass it to the setting `multi` to split them.");
            }
        }
    }
}
