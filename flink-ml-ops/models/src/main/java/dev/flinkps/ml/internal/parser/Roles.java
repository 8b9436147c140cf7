package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CROSS;
import static dev.flinkps.ml.spec.ColumnSettings.HEADS;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Setting;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the columns that a format's settings name. A position is one in the schema, and only without one in the file at hand. */
public record Roles(Format format, Schema schema) {
    static final List<String> USUAL_LABELS = List.of("label", "class", "target", "y", "click");

    public static Roles of(Format format) {
        return new Roles(format, format.schema().orElse(Schema.EMPTY));
    }

    /** The name that a setting's value stands for, whether or not there is such a column. */
    public String nameOf(String given, List<String> names) {
        if (schema.placeOf(given) >= 0 || names.contains(given)) {
            return given;
        }
        if (!given.matches("[1-9][0-9]{0,4}")) {
            return Stream.concat(schema.columns().stream().map(Column::name), names.stream())
                    .filter(name -> Names.withoutType(name).equals(given))
                    .findFirst()
                    .orElse(given);
        }
        List<String> counted = schema.isSampled() ? namesInOrder() : names;
        return Integer.parseInt(given) <= counted.size() ? counted.get(Integer.parseInt(given) - 1) : given;
    }

    /** For each of the given columns its place among the names, or -1. */
    public int[] placesOf(List<String> given, List<String> names) {
        return given.stream()
                .mapToInt(column -> names.indexOf(nameOf(column, names)))
                .toArray();
    }

    public List<String> listed(Setting<?> setting, List<String> names) {
        return format.names(setting).stream().map(given -> nameOf(given, names)).toList();
    }

    /** Empty if no record was seen when the schema was settled. */
    public List<String> namesInOrder() {
        return schema.isSampled()
                ? schema.columns().stream()
                        .filter(column -> !column.reading().derived() && column.kind() != Kind.RESERVED)
                        .map(Column::name)
                        .toList()
                : List.of();
    }

    /** Whether the schema is that of a file whose columns are known only by their positions. */
    public boolean isByPosition() {
        List<String> names = namesInOrder();
        return !names.isEmpty()
                && IntStream.range(0, names.size()).allMatch(i -> names.get(i).equals(String.valueOf(i + 1)));
    }

    /** The names that the label's column may have, best first. With heads, the column of each. */
    public List<String> labelNames(List<String> names) {
        if (format.has(HEADS)) {
            return format.heads().stream()
                    .map(head -> nameOf(Cells.normalized(head.label()), names))
                    .toList();
        }
        return format.find(LABEL)
                .map(given -> nameOf(Cells.normalized(given), names))
                .or(() -> ofKind(Kind.LABEL))
                .map(List::of)
                .orElse(USUAL_LABELS);
    }

    private Optional<String> ofKind(Kind kind) {
        return schema.columns().stream()
                .filter(column -> column.kind() == kind)
                .map(Column::name)
                .findFirst();
    }

    /** Each of these three is a place among the names, or -1. */
    public int label(List<String> names) {
        List<String> best = labelNames(names);
        // RecBole's labels are floats, while its class:token is a genre.
        Stream<String> typed = best.equals(USUAL_LABELS)
                ? best.stream().map(name -> name + ":float").filter(name -> schema.placeOf(name) < 0)
                : Stream.empty();
        return Stream.concat(best.stream(), typed)
                .mapToInt(names::indexOf)
                .filter(at -> at >= 0)
                .findFirst()
                .orElse(-1);
    }

    int weight(List<String> names) {
        return listed(WEIGHT, names).stream()
                .mapToInt(names::indexOf)
                .findFirst()
                .orElse(-1);
    }

    /** Data that is scored often has an id that training did not, so then a position is one in the file. */
    int id(List<String> names) {
        Roles counting =
                listed(ID, names).equals(ofKind(Kind.ID).stream().toList()) ? this : new Roles(format, Schema.EMPTY);
        return counting.listed(ID, names).stream()
                .mapToInt(names::indexOf)
                .findFirst()
                .orElse(-1);
    }

    /** The columns of each cross. */
    public List<List<String>> crosses(List<String> names) {
        return format.names(CROSS).stream()
                .filter(cross -> !cross.equals(ColumnSettings.NO_CROSS))
                .map(cross -> Arrays.stream(cross.split(":", -1))
                        .map(given -> nameOf(Cells.normalized(given), names))
                        .toList())
                .toList();
    }
}
