package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.SEQUENCE;
import static dev.flinkps.ml.spec.ColumnSettings.SHARE;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.SharedNames;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.spec.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A column that uses the keys of another, as the settings {@code sequence} and {@code share} name them.
 *
 * @param length of a history, and otherwise 0
 */
record SharedColumns(String column, String owner, int length) {
    private static final int USUAL_LENGTH = 50;
    private static final int LONGEST = 1000;

    static List<SharedColumns> of(Roles roles, List<String> names) {
        List<SharedColumns> all = new ArrayList<>();
        for (Setting<List<String>> setting : List.of(SEQUENCE, SHARE)) {
            for (String pair : roles.format().names(setting)) {
                List<String> parts =
                        Stream.of(pair.split(":", -1)).map(Cells::normalized).toList();
                int length = parts.size() > 2 ? Integer.parseInt(parts.get(2)) : USUAL_LENGTH;
                if (length < 1 || length > LONGEST) {
                    throw new BadInputException(
                            "A history's length must be from 1 to " + LONGEST + ", but is " + length + ".");
                }
                all.add(new SharedColumns(
                        roles.nameOf(parts.get(0), names),
                        roles.nameOf(parts.get(1), names),
                        setting.equals(SEQUENCE) ? length : 0));
            }
        }
        for (SharedColumns pair : all) {
            if (all.stream()
                                    .filter(other ->
                                            other.column.equals(pair.column) || other.owner.equals(pair.column))
                                    .count()
                            > 1
                    || pair.column.equals(pair.owner)) {
                throw new BadInputException(
                        "In the settings `sequence` and `share`, column " + BadLine.quoted(pair.column)
                                + " must use the embeddings of one other column, and no column may use its own.");
            }
        }
        return all;
    }

    Setting<List<String>> setting() {
        return length > 0 ? SEQUENCE : SHARE;
    }

    /** The schema in which the column has its owner's keys. The earlier one is that of a model which learns on. */
    Schema applyTo(Schema schema, Schema earlier, TableSample sample, Consumer<String> warnings) {
        Column own = schema.column(column).orElseThrow();
        if (earlier.placeOf(column) >= 0) {
            if (own.kind().isFeature()
                    && !(own.reading().owner().equals(owner) && own.reading().length() == length)) {
                throw new BadInputException("The model has learned column " + BadLine.quoted(column)
                        + " in another way, which the setting " + setting() + " cannot change.");
            }
            return schema;
        }
        for (String name : List.of(column, owner)) {
            Kind kind = schema.column(name).orElseThrow().kind();
            if (kind != Kind.CATEGORY && kind != Kind.NUMBERED && kind != Kind.LIST) {
                throw new BadInputException(
                        "The setting " + setting() + " needs columns of names, but " + BadLine.quoted(name) + " is "
                                + (kind.isFeature() || kind == Kind.IGNORED ? "" : "the ") + kind.description() + ".");
            }
        }
        Column ofOwner = schema.column(owner).orElseThrow();
        Column shared = sample.sharing(own, ofOwner, length);
        new SharedNames(sample, shared, ofOwner).review(warnings);
        return schema.with(shared);
    }
}
