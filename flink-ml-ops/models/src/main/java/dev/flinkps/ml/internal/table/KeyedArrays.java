package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads an array of keys and values as a map: the cells {@code params.0.key=page} and {@code params.0.value=home} become
 * {@code params.page=home}. An entry has a {@code key} or a {@code name}, a {@code value}, and nothing else. As in Parquet's own
 * maps, keys without values are a list.
 */
final class KeyedArrays {
    private static final Pattern FIELD_OF_ELEMENT = Pattern.compile("(?<=.)\\.[0-9]++(?=\\.([^.]*+))");
    private static final int MAX_KEY_CHARS = 1024;

    /** An array's element that a cell lies in, the element's field that leads to the cell, and whether that field is the cell. */
    private record Step(String array, String element, String field, boolean isLast) {
        boolean mayBeKey() {
            return isLast && (field.equals("key") || field.equals("name"));
        }

        int end() {
            return element.length() + 1 + field.length();
        }
    }

    /** What one record has in an element. */
    private static final class Element {
        String key = "";
        boolean isCalledKey;
        boolean hasValue;
        boolean hasMore;

        /** A name alone is more likely that of a thing. */
        boolean isEntry() {
            return !key.isEmpty() && !hasMore && (hasValue || isCalledKey);
        }
    }

    /** By the source's slot, from the outermost. */
    private final List<List<Step>> steps = new ArrayList<>();

    private @Nullable TableRow source;
    private TableRow shaped = new TableRow();
    private boolean mayHaveKeys;

    TableRow in(TableRow row) throws BadLine {
        bind(row);
        if (!mayHaveKeys) {
            return row;
        }
        int[] slots = row.namedSlots().stream().toArray();
        Map<String, Element> elements = elementsOf(row, slots);
        Map<Integer, List<Integer>> sources = new LinkedHashMap<>();
        for (int slot : slots) {
            String name = nameOf(row.names().get(slot), steps.get(slot), elements);
            if (name != null) {
                List<Integer> filled = sources.computeIfAbsent(shaped.slotOf(name), unused -> new ArrayList<>());
                if (row.isFilled(slot)) {
                    filled.add(slot);
                }
            }
        }
        shaped.clear();
        for (Map.Entry<Integer, List<Integer>> cell : sources.entrySet()) {
            fill(cell.getKey(), row, cell.getValue(), elements);
        }
        return shaped;
    }

    private void bind(TableRow row) {
        // An endless stream may bring new keys for ever.
        if (row != source || shaped.names().size() > TableRow.MAX_COLUMNS) {
            source = row;
            shaped = new TableRow();
            steps.clear();
        }
        while (steps.size() < row.names().size()) {
            String name = row.names().get(steps.size());
            List<Step> found = stepsOf(name);
            steps.add(found);
            mayHaveKeys |= found.stream().anyMatch(Step::mayBeKey);
            if (found.isEmpty()) {
                shaped.slotOf(name);
            }
        }
    }

    private static List<Step> stepsOf(String name) {
        List<Step> found = new ArrayList<>();
        for (Matcher index = FIELD_OF_ELEMENT.matcher(name); index.find(); ) {
            found.add(new Step(
                    name.substring(0, index.start()),
                    name.substring(0, index.end()),
                    index.group(1),
                    index.end(1) == name.length()));
        }
        return found;
    }

    /** Only cells with a value count, since Parquet does not tell a null from a field that is left out. */
    private Map<String, Element> elementsOf(TableRow row, int[] slots) throws BadLine {
        Map<String, Element> elements = new HashMap<>();
        for (int slot : slots) {
            for (Step step : row.isFilled(slot) ? steps.get(slot) : List.<Step>of()) {
                Element element = elements.computeIfAbsent(step.element, unused -> new Element());
                if (step.mayBeKey() && !row.isList(slot) && element.key.isEmpty()) {
                    element.key = row.text(slot);
                    element.isCalledKey = step.field.equals("key");
                } else if (step.field.equals("value")) {
                    element.hasValue = true;
                } else {
                    element.hasMore = true;
                }
            }
        }
        for (Element element : elements.values()) {
            if (element.isEntry()) {
                checkKey(element.key);
            }
        }
        return elements;
    }

    static void checkKey(String key) throws BadLine {
        if (key.length() > MAX_KEY_CHARS) {
            throw new BadLine("a key is longer than the limit of " + MAX_KEY_CHARS + " characters");
        }
    }

    /** Null for a cell that is used up, as the key of a value is. */
    private static @Nullable String nameOf(String name, List<Step> around, Map<String, Element> elements) {
        StringBuilder result = new StringBuilder();
        int done = 0;
        for (Step step : around) {
            Element element = elements.get(step.element);
            if (element == null || !element.isEntry()) {
                continue;
            }
            if (step.field.equals("value")) {
                result.append(name, done, step.array.length()).append('.').append(element.key);
                done = step.end();
            } else {
                return step.mayBeKey() && !element.hasValue
                        ? result.append(name, done, step.array.length()).toString()
                        : null;
            }
        }
        return done == 0 ? name : result.append(name, done, name.length()).toString();
    }

    /** The values of a key that comes several times are a list. */
    private void fill(int slot, TableRow row, List<Integer> sources, Map<String, Element> elements) throws BadLine {
        if (sources.size() == 1 && !isKey(sources.get(0), elements)) {
            shaped.copy(slot, row, sources.get(0));
        } else {
            shaped.setList(
                    slot,
                    sources.stream()
                            .flatMap(from -> row.elements(from).stream())
                            .sorted()
                            .toList());
        }
    }

    private boolean isKey(int slot, Map<String, Element> elements) {
        for (Step step : steps.get(slot)) {
            Element element = elements.get(step.element);
            if (step.mayBeKey() && element != null && element.isEntry()) {
                return true;
            }
        }
        return false;
    }
}
