package dev.flinkps.ml.internal.retrieve;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Conditions on the columns of a catalogue, which an item must all meet. It is for one request, and one thread. */
public final class ItemFilter implements Predicate<RowCells> {
    private static final int MOST_COLUMNS = 32;
    private static final int MOST_VALUES = 10_000;
    private static final int MOST_REMEMBERED = 4096;
    private static final String FORMS =
            "a value, a list of values, or an object with any of \"min\", \"max\" and \"not\"";

    private final List<Predicate<RowCells>> conditions = new ArrayList<>();
    private int values;

    /**
     * @param columns those of the catalogue
     * @param known finds a model's column, which says how a list is spelled
     * @throws BadInputException if it is malformed, or names another column
     */
    public ItemFilter(JsonNode filter, Set<String> columns, Function<String, Optional<Column>> known) {
        Require.that(
                filter.isObject() && filter.size() <= MOST_COLUMNS,
                "\"filter\" must be an object with up to " + MOST_COLUMNS + " columns, each with " + FORMS + ".");
        for (Map.Entry<String, JsonNode> entry : filter.properties()) {
            String name = Cells.normalized(entry.getKey());
            Require.that(
                    columns.contains(name),
                    "\"filter\" names the column " + BadLine.quoted(name)
                            + (columns.isEmpty()
                                    ? ", but the items have none. Give the server a catalogue that has them."
                                    : ", but the items have only "
                                            + BadLine.quoted(
                                                    columns.stream().sorted().toList()) + "."));
            if (entry.getValue().isObject()) {
                Require.that(!entry.getValue().isEmpty(), about(name));
                Require.that(
                        entry.getValue().path("min").asDouble(Double.NEGATIVE_INFINITY)
                                <= entry.getValue().path("max").asDouble(Double.POSITIVE_INFINITY),
                        "In \"filter\", the column " + BadLine.quoted(name) + " has a \"min\" above its \"max\".");
                entry.getValue()
                        .properties()
                        .forEach(part ->
                                conditions.add(conditionOf(name, part.getKey(), part.getValue(), known.apply(name))));
            } else {
                conditions.add(anyOf(name, entry.getValue(), known.apply(name)));
            }
        }
    }

    private static String about(String name) {
        return "In \"filter\", the column " + BadLine.quoted(name) + " takes " + FORMS + ". A limit is a number.";
    }

    private Predicate<RowCells> conditionOf(String name, String key, JsonNode value, Optional<Column> column) {
        if (key.equals("not")) {
            return anyOf(name, value, column).negate();
        }
        Require.that(value.isNumber() && (key.equals("min") || key.equals("max")), about(name));
        double limit = value.asDouble();
        return key.equals("min") ? cells -> cells.number(name) >= limit : cells -> cells.number(name) <= limit;
    }

    private Predicate<RowCells> anyOf(String name, JsonNode given, Optional<Column> column) {
        Set<String> texts = new HashSet<>();
        Set<Double> fractions = new HashSet<>();
        for (JsonNode value : given.isArray() ? given : List.of(given)) {
            Require.that(value.isValueNode(), about(name));
            Require.that(++values <= MOST_VALUES, "\"filter\" has more than the limit of " + MOST_VALUES + " values.");
            texts.add(value.isNull() ? "" : RowCells.spelled(value.asText()));
            if (value.isFloatingPointNumber()) {
                fractions.add(value.asDouble());
            }
        }
        Map<String, Boolean> verdicts = new HashMap<>();
        return cells -> {
            String text = cells.text(name);
            Boolean passes = verdicts.get(text);
            if (passes == null) {
                passes = texts.contains(RowCells.spelled(text))
                        || RowCells.elementsOf(text, column).stream()
                                .anyMatch(element -> !element.isEmpty() && texts.contains(element))
                        || (!fractions.isEmpty() && fractions.contains(cells.number(name)));
                if (verdicts.size() < MOST_REMEMBERED) {
                    verdicts.put(text, passes);
                }
            }
            return passes;
        };
    }

    @Override
    public boolean test(RowCells cells) {
        for (Predicate<RowCells> condition : conditions) {
            if (!condition.test(cells)) {
                return false;
            }
        }
        return true;
    }
}
