package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CATEGORICAL;
import static dev.flinkps.ml.spec.ColumnSettings.MULTI;
import static dev.flinkps.ml.spec.ColumnSettings.NUMERIC;

import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.TableRow;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a new column from a new entry of a map. JSON spells a map as it does an object with fixed fields, so a map is an object of whose entries
 * at least half were not in nearly every record, or one that a setting names. One thread uses it at a time.
 */
public final class NewColumns {
    private static final String COUNT = "new column ";
    /** With so many rare columns, the record itself is a map, as a bag of words is. */
    private static final int RARE_COLUMNS_OF_A_MAP = 50;

    private static final int MOST_REPORTED = 100;
    private static final int LONGEST_NAME = 200;

    private final Roles roles;
    private final ExpectedColumns expected;
    private final Set<String> maps = new HashSet<>();

    private @Nullable TableRow bound;
    private int seen;
    private final IntArrayList slots = new IntArrayList();

    public NewColumns(Format format) {
        roles = Roles.of(format);
        expected = new ExpectedColumns(roles);
        Map<String, Integer> surplus = new HashMap<>();
        List<Column> columns = SchemaSettler.featuresOf(roles.schema());
        for (Column column : columns) {
            parentsOf(column.name()).forEach(parent -> surplus.merge(parent, column.isUsual() ? -1 : 1, Integer::sum));
        }
        surplus.forEach((parent, count) -> {
            if (count >= 0) {
                maps.add(parent);
            }
        });
        // The sample had it only as a null or as an empty object.
        columns.stream()
                .filter(column -> column.kind() == Kind.OPEN && column.rare())
                .forEach(column -> maps.add(column.name()));
        Stream.of(CATEGORICAL, NUMERIC, MULTI).forEach(setting -> maps.addAll(roles.listed(setting, List.of())));
        long rare = columns.stream()
                .filter(column -> column.rare() && !column.name().contains("."))
                .count();
        if (!roles.schema().isSampled() || (rare >= RARE_COLUMNS_OF_A_MAP && 2 * rare > columns.size())) {
            maps.add("");
        }
    }

    private static Stream<String> parentsOf(String name) {
        return IntStream.range(1, name.length())
                .filter(at -> name.charAt(at) == '.')
                .mapToObj(at -> name.substring(0, at));
    }

    private boolean isNew(String name) {
        return !name.isEmpty()
                && expected.isUnknown(name)
                && !maps.contains("")
                && parentsOf(name).noneMatch(maps::contains);
    }

    /** Whether it gives no features. */
    public boolean isLeftOut(String name) {
        return roles.schema().isClosed() && isNew(name);
    }

    /** The names under which a record is counted, one for each new column in which it has a value. */
    public List<String> in(ParsedRecord record) {
        TableRow row = record.row;
        if (row == null) {
            return List.of();
        }
        if (row != bound) {
            bound = row;
            seen = 0;
            slots.clear();
        }
        for (; seen < row.names().size(); seen++) {
            if (slots.size() < MOST_REPORTED && isNew(row.names().get(seen))) {
                slots.add(seen);
            }
        }
        List<String> counts = slots.isEmpty() ? List.of() : new ArrayList<>(slots.size());
        for (int at = 0; at < slots.size(); at++) {
            String name = row.names().get(slots.getInt(at));
            if (row.isFilled(slots.getInt(at))) {
                counts.add(COUNT + name.substring(0, Math.min(name.length(), LONGEST_NAME)));
            }
        }
        return counts;
    }

    /** The column that one of those names stands for. Empty for the name of another count. */
    public static Optional<String> columnOf(String count) {
        return count.startsWith(COUNT) ? Optional.of(count.substring(COUNT.length())) : Optional.empty();
    }
}
