package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Gives a format its schema: from what the user has said of the columns, and from a sample of the data. */
final class SchemaSettler {
    private static final List<Map.Entry<String, Kind>> DECLARATIONS = List.of(
            Map.entry("ignore", Kind.IGNORED),
            Map.entry("weight", Kind.WEIGHT),
            Map.entry("id", Kind.ID),
            Map.entry("categorical", Kind.CATEGORY),
            Map.entry("numeric", Kind.NUMBER),
            Map.entry("multi", Kind.LIST),
            Map.entry("dates", Kind.TIME));

    /** A field that so many JSON records lack is taken to be misspelled. */
    private static final int TELLING_RECORDS = 100;

    private final RecordFormat format;
    private final Roles roles;
    private final TableSample sample;
    private final List<String> names;
    private final Consumer<String> warnings;
    private final Map<String, Kind> declared = new LinkedHashMap<>();

    /** The format's schema is empty, or that of a model which is to learn on. */
    private SchemaSettler(Roles roles, TableSample sample, Consumer<String> warnings) {
        this.roles = roles;
        this.sample = sample;
        this.warnings = warnings;
        format = roles.format();
        names = List.copyOf(sample.cells().keySet());
    }

    /** The format with which to take the sample. */
    static RecordFormat forSampling(RecordFormat format) {
        return format.get("schema").isPresent() ? format : format.with("schema", Schema.EMPTY.toJson());
    }

    static List<Column> featuresOf(Schema schema) {
        return schema.columns().stream()
                .filter(column -> column.kind().isFeature())
                .toList();
    }

    static void requireAnyFeature(Schema schema, Collection<String> names) {
        List<Column> features = featuresOf(schema);
        if (schema.isSampled()
                && features.stream().anyMatch(column -> !column.rare())
                && features.stream().noneMatch(column -> names.contains(column.name()))) {
            throw new BadInputException("None of the model's columns is there. It has "
                    + BadLine.quoted(features.stream().map(Column::name).toList()) + ", and the data has "
                    + BadLine.quoted(List.copyOf(names))
                    + ". If the file has no header, name its columns with the setting `columns`.");
        }
    }

    static Schema settle(RecordFormat format, Schema earlier, TableSample sample, Consumer<String> warnings) {
        return new SchemaSettler(new Roles(format, earlier), sample, warnings).settle();
    }

    private Schema settle() {
        int label = roles.label(names);
        if (label >= 0 || format.get("label").isPresent()) {
            declared.put(label >= 0 ? names.get(label) : roles.labelNames(names).get(0), Kind.LABEL);
        }
        for (Map.Entry<String, Kind> declaration : DECLARATIONS) {
            roles.listed(declaration.getKey(), names)
                    .forEach(name -> declare(declaration.getKey(), name, declaration.getValue()));
        }
        if (format.kind().equals("criteo")) {
            names.stream()
                    .filter(name -> name.startsWith("c"))
                    .forEach(name -> declared.putIfAbsent(name, Kind.CATEGORY));
        }
        roles.crosses(names).forEach(this::declareCross);
        if (Sides.applyTo(format)) {
            declareSides(new Sides(roles));
        }
        char separator = format.isTyped() ? RowReader.TYPED : sample.separator();
        new ExpectedColumns(roles).requireInRecords(names, sample.rows());
        Schema schema = sample.settle(
                withNewRoles(roles.schema()),
                declared,
                RowReader.spellingsOf(roles, separator, sample.cells()),
                format.hasRawNumbers(),
                format.isTyped());
        review(schema);
        for (String name : roles.listed("missing", names)) {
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
        List<String> ignored = roles.listed("ignore", names);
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

    private void declareSides(Sides sides) {
        for (String side : Sides.BOTH) {
            declare(side, sides.idOf(side, names), Kind.CATEGORY);
            if (declared.getOrDefault(sides.idOf(side, names), Kind.IGNORED) != Kind.CATEGORY) {
                throw new BadInputException("Column " + BadLine.quoted(sides.idOf(side, names)) + " is the " + side
                        + ", and can have no other role.");
            }
            for (String name : sides.furtherOf(side, names)) {
                if (names.stream().noneMatch(other -> Names.isOrHolds(name, other))) {
                    reportUnmatched(side + "-columns", name);
                    declared.putIfAbsent(name, Kind.OPEN);
                }
            }
        }
        for (String name : names) {
            if (Sides.BOTH.stream()
                    .noneMatch(side -> name.equals(sides.idOf(side, names)) || sides.isFurther(side, name, names))) {
                declared.compute(name, (unused, kind) -> kind == null || kind.isFeature() ? Kind.IGNORED : kind);
            }
        }
    }

    private void declare(String setting, String name, Kind kind) {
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
                        + ", and also with the setting `" + setting + "`.");
            }
            roles.schema()
                    .column(match)
                    .filter(column -> kind.isFeature())
                    .ifPresent(column -> requireKind(column, setting, kind));
        }
    }

    private static void requireKind(Column column, String setting, Kind kind) {
        if (column.kind().isFeature() && !column.kind().suits(kind)) {
            throw new BadInputException("The model has learned column " + BadLine.quoted(column.name()) + " as "
                    + column.kind().description() + ", which the setting `" + setting + "` cannot change.");
        }
    }

    private void reportUnmatched(String setting, String name) {
        if (sample.rows() == 0 || roles.schema().placeOf(name) >= 0 || format.labels() == Labels.OPTIONAL) {
            return;
        }
        if (!format.kind().equals("json")) {
            throw new BadInputException("There is no column " + BadLine.quoted(name) + " for the setting `" + setting
                    + "`, only " + BadLine.quoted(names) + ".");
        }
        if (roles.listed("missing", names).contains(name)) {
            return;
        }
        String problem = "The setting `" + setting + "` names " + BadLine.quoted(name) + ", which none of the first "
                + sample.rows() + " records has. They have " + BadLine.quoted(names) + ".";
        // A stream's records may have their ids in their keys.
        if (sample.rows() >= TELLING_RECORDS && !setting.equals("id")) {
            throw new BadInputException(
                    problem + " If only later records have it, name it with the setting `missing` too.");
        }
        warnings.accept(problem);
    }

    private void declareCross(List<String> cross) {
        if (cross.size() < 2 || cross.size() > 4 || cross.stream().distinct().count() < cross.size()) {
            throw new BadInputException(
                    "A cross has two to four different columns, as in the setting `cross=city:hour,user:genre`, but one is "
                            + BadLine.quoted(String.join(":", cross)) + ".");
        }
        for (String name : cross) {
            if (!names.contains(name)) {
                reportUnmatched("cross", name);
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
                    && !declared.containsKey(column.name())
                    && sample.mayHoldLists(column.name())) {
                warnings.accept(
                        "Column " + BadLine.quoted(column.name())
                                + " looks like lists, but each cell counts as one name. Pass it to the setting `multi` to split them.");
            }
        }
    }
}
