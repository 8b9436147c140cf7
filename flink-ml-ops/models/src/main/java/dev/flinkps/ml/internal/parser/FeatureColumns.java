package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.FEATURES_TIME;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.ITEM_COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.MISSING;
import static dev.flinkps.ml.spec.ColumnSettings.SEQUENCE;
import static dev.flinkps.ml.spec.ColumnSettings.USER_COLUMNS;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.spec.FeatureSpec;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Setting;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How the features that are computed from events stand to a table's columns. */
public record FeatureColumns(Roles roles) {
    /** The logarithms of counts and sums are scaled so that a million is at the end. */
    private static final double SPREAD_OF_COUNTS = 7;

    private static final double SPREAD_OF_RATES = 0.5;

    /** How often records are taken to have a key that the model does not learn. */
    private static final double USUAL = 0.9;

    /** As the features' columns are called. */
    public List<String> names() {
        return roles.format().features().stream()
                .map(feature -> Cells.normalized(feature.name()))
                .toList();
    }

    /** The number of the head that a name stands for, which is 0 for a single label, or -1 if it is no label. */
    public int labelOf(String given) {
        String name = Cells.normalized(given);
        List<HeadSpec> heads = roles.format().heads();
        if (heads.isEmpty()) {
            Optional<Kind> kind = roles.schema().column(name).map(Column::kind);
            boolean isLabel = roles.format().names(LABEL).contains(name)
                    || kind.map(Kind.LABEL::equals).orElse(Roles.USUAL_LABELS.contains(name));
            return isLabel ? 0 : -1;
        }
        return IntStream.range(0, heads.size())
                .filter(at -> Stream.of(heads.get(at).name(), heads.get(at).label())
                        .map(Cells::normalized)
                        .anyMatch(name::equals))
                .findFirst()
                .orElse(-1);
    }

    /** The place among the names of a column that a feature names, or -1. */
    public int placeOf(String given, List<String> names) {
        int label = labelOf(given);
        return label < 0
                ? names.indexOf(roles.nameOf(Cells.normalized(given), names))
                : roles.format().heads().isEmpty()
                        ? roles.label(names)
                        : names.indexOf(roles.labelNames(names).get(label));
    }

    /** Refuses a feature that names no column of a sample, or that has the name of one. */
    void requireIn(TableSample sample, Consumer<String> warnings) {
        List<String> columns = List.copyOf(sample.cells().keySet());
        for (FeatureSpec feature :
                sample.rows() == 0 ? List.<FeatureSpec>of() : roles.format().features()) {
            String about = "The feature " + BadLine.quoted(feature.name());
            if (columns.contains(Cells.normalized(feature.name()))) {
                throw new BadInputException(about + " has the name of a column of the data. Give it another.");
            }
            feature.where()
                    .filter(where -> where.comparison().equals("=")
                            && Double.isNaN(Numbers.plain(where.value()))
                            && Names.truthOf(where.value()) < 0)
                    .filter(where -> placeOf(where.column(), columns) >= 0
                            && !sample.cells()
                                    .getOrDefault(columns.get(placeOf(where.column(), columns)), List.of())
                                    .contains(where.value()))
                    .ifPresent(where -> warnings.accept(about + " counts the value " + BadLine.quoted(where.value())
                            + ", which none of the first records has."));
            List<String> ofEvents = Stream.concat(
                            feature.column().stream(), feature.where().stream().map(FeatureSpec.Condition::column))
                    .filter(name -> labelOf(name) < 0)
                    .toList();
            Stream.of(feature.by(), ofEvents, roles.format().names(FEATURES_TIME))
                    .flatMap(List::stream)
                    .forEach(name -> {
                        if (placeOf(name, columns) < 0
                                && !roles.listed(MISSING, columns).contains(Cells.normalized(name))) {
                            throw new BadInputException(about + " needs the column " + BadLine.quoted(name)
                                    + ", but the data has only " + BadLine.quoted(columns) + "."
                                    + (roles.format().isTyped()
                                            ? " If only later records have it, name it with the setting `missing`."
                                            : ""));
                        }
                    });
        }
    }

    /** The same schema, with the columns that are new and are features marked as such. */
    Schema markedIn(Schema settled) {
        Schema schema = settled;
        for (FeatureSpec feature : roles.format().features()) {
            Column column = settled.column(Cells.normalized(feature.name())).orElseThrow();
            Optional<Column> earlier = roles.schema().column(column.name());
            if (earlier.isEmpty()) {
                schema = schema.with(column.derived(
                        0, feature.kind() == FeatureSpec.Kind.RATE ? SPREAD_OF_RATES : SPREAD_OF_COUNTS));
            } else if (!earlier.get().reading().derived()
                    || (earlier.get().kind().isFeature() && earlier.get().kind().isList() != feature.length() > 0)) {
                throw new BadInputException("The model has learned column " + BadLine.quoted(column.name())
                        + " in another way. Give the feature a new name.");
            }
        }
        return schema;
    }

    /** Without these columns, the features that go by them would be missing without a sign. */
    Stream<Column> keysThatAreNoFeatures() {
        return roles.format().features().stream()
                .flatMap(feature -> feature.by().stream())
                .map(name -> roles.nameOf(Cells.normalized(name), List.of()))
                .distinct()
                .filter(name -> !roles.listed(MISSING, List.of()).contains(name))
                .flatMap(name -> roles.schema().column(name).stream())
                .filter(column -> column.kind() == Kind.IGNORED)
                .map(column -> new Column(column.name(), Kind.CATEGORY, '\0', 0, 0, false, USUAL, column.reading()));
    }

    /** For two towers: the format in which a feature by the user describes the user, and one by the item describes the item. */
    Format withOwners(Consumer<String> warnings) {
        Format format = roles.format();
        for (FeatureSpec feature : format.features()) {
            String name = Cells.normalized(feature.name());
            if (Stream.of(IGNORE, USER_COLUMNS, ITEM_COLUMNS, SEQUENCE)
                    .flatMap(setting -> roles.format().names(setting).stream())
                    .anyMatch(listed ->
                            Cells.normalized(listed.replaceFirst(":.*", "")).equals(name))) {
                continue;
            }
            Optional<Setting<List<String>>> side = UserItemColumns.BOTH.stream()
                    .filter(owner -> feature.by().stream()
                            .map(Cells::normalized)
                            .toList()
                            .equals(roles.format().names(owner)))
                    .map(UserItemColumns::furtherColumns)
                    .findAny();
            if (side.isPresent()) {
                format = format.with(
                        side.get(),
                        format.spec()
                                        .text(side.get())
                                        .map(others -> others + ",")
                                        .orElse("")
                                + name);
            } else {
                warnings.accept(
                        "The feature " + BadLine.quoted(name)
                                + " is neither by the user nor by the item, so it is left out. Name it with the setting `user-columns` or the setting `item-columns`.");
            }
        }
        return format;
    }
}
