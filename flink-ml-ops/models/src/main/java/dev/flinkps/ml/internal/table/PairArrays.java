package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads an array of pairs as a map, which is how pandas writes one: the cell {@code m.0=[p, 0.37]} becomes {@code m.p=0.37}.
 * One record cannot show whether its lists are pairs by chance, so what the schema knows of the array counts first.
 */
final class PairArrays {
    private static final Pattern INDEX = Pattern.compile("(?<=.)\\.[0-9]++(?![^.])");
    private static final int MOST_LEVELS = 32;

    /** A cell of the source, or only the given value of it. The arrays before {@code from} in its name have been looked at. */
    private record Cell(
            String name, int from, int slot, @Nullable String value) {}

    /** A cell in an array: the name of its element, and what follows that in the cell's name. */
    private record Member(Cell cell, String element, String rest) {
        boolean isInSecond() {
            return Names.isOrHolds(".1", rest);
        }
    }

    /** The names that hold columns of the schema. */
    private final Set<String> parents = new HashSet<>();

    /** The arrays whose elements the schema has as lists. */
    private final Set<String> positional = new HashSet<>();

    private final Schema schema;
    private @Nullable TableRow source;
    private TableRow shaped = new TableRow();
    private int bound;
    private boolean hasArrays;
    private boolean mayHavePairs;

    PairArrays(Schema schema) {
        this.schema = schema;
        for (Column column : schema.columns()) {
            String name = column.name();
            for (int dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) {
                parents.add(name.substring(0, dot));
            }
            if (isElement(name) && (column.kind().isList() || column.kind() == Kind.IGNORED)) {
                positional.add(name.substring(0, name.lastIndexOf('.')));
            }
        }
    }

    private static boolean isElement(String name) {
        int dot = name.lastIndexOf('.');
        return dot > 0 && INDEX.matcher(name).find(dot);
    }

    TableRow in(TableRow row) throws BadLine {
        bind(row);
        if (!mayHavePairs) {
            return row;
        }
        List<Cell> cells = row.namedSlots().stream()
                .mapToObj(slot -> new Cell(row.names().get(slot), 0, slot, null))
                .toList();
        Map<String, List<Cell>> done = new LinkedHashMap<>();
        for (int level = 0; !cells.isEmpty(); level++) {
            Map<String, List<Member>> arrays = new LinkedHashMap<>();
            for (Cell cell : cells) {
                Matcher index = INDEX.matcher(cell.name);
                if (level < MOST_LEVELS && index.find(cell.from)) {
                    arrays.computeIfAbsent(cell.name.substring(0, index.start()), unused -> new ArrayList<>())
                            .add(new Member(
                                    cell, cell.name.substring(0, index.end()), cell.name.substring(index.end())));
                } else {
                    done.computeIfAbsent(cell.name, unused -> new ArrayList<>()).add(cell);
                }
            }
            cells = new ArrayList<>();
            for (Map.Entry<String, List<Member>> array : arrays.entrySet()) {
                cells.addAll(cellsOf(array.getKey(), array.getValue(), row));
            }
        }
        shaped.clear();
        for (Map.Entry<String, List<Cell>> named : done.entrySet()) {
            fill(shaped.slotOf(named.getKey()), named.getValue(), row);
        }
        return shaped;
    }

    private void bind(TableRow row) {
        // An endless stream may bring new keys for ever.
        if (row != source || shaped.names().size() > TableRow.MAX_COLUMNS) {
            source = row;
            shaped = new TableRow();
            bound = 0;
        }
        for (; bound < row.names().size(); bound++) {
            String name = row.names().get(bound);
            if (INDEX.matcher(name).find()) {
                hasArrays = true;
            } else {
                shaped.slotOf(name);
            }
        }
        for (int i = 0; hasArrays && i < row.filledCount && !mayHavePairs; i++) {
            mayHavePairs = row.isList(row.filled[i]) && isElement(row.names().get(row.filled[i]));
        }
    }

    private List<Cell> cellsOf(String array, List<Member> members, TableRow row) throws BadLine {
        Map<String, List<String>> pairs = pairsOf(array, members, row);
        List<Cell> cells = new ArrayList<>();
        for (Member member : members) {
            Cell cell = member.cell;
            List<String> pair = pairs.get(member.element);
            if (pair == null) {
                cells.add(new Cell(cell.name, member.element.length(), cell.slot, cell.value));
                continue;
            }
            KeyedArrays.checkKey(pair.get(0));
            String name = array + "." + Cells.normalized(pair.get(0));
            if (member.isInSecond()) {
                cells.add(new Cell(name + member.rest.substring(".1".length()), name.length(), cell.slot, null));
            } else if (pair.size() == 2) {
                cells.add(new Cell(name, name.length(), cell.slot, pair.get(1)));
            }
        }
        return cells;
    }

    /** The single values of each element, which are only the key if its value is nested. Empty if the array is no map. */
    private Map<String, List<String>> pairsOf(String array, List<Member> members, TableRow row) {
        Map<String, List<String>> pairs = new HashMap<>();
        Set<String> nested = new HashSet<>();
        for (Member member : members) {
            if (member.isInSecond()) {
                nested.add(member.element);
            } else if (member.rest.isEmpty() && row.isList(member.cell.slot)) {
                pairs.put(member.element, row.elements(member.cell.slot));
            } else {
                return Map.of();
            }
        }
        for (int i = 0; i < pairs.size(); i++) {
            List<String> pair = pairs.get(array + "." + i);
            if (pair == null
                    || pair.size() != (nested.contains(array + "." + i) ? 1 : 2)
                    || pair.get(0).isEmpty()) {
                return Map.of();
            }
        }
        String second = array + ".0.1";
        boolean byPosition = positional.contains(array)
                && (nested.isEmpty()
                        || parents.contains(second)
                        || schema.column(second).isPresent());
        boolean isMap = !byPosition
                && pairs.keySet().containsAll(nested)
                && (parents.contains(array) || pairs.values().stream().anyMatch(pair -> isName(pair.get(0))));
        return isMap ? pairs : Map.of();
    }

    /** Pairs that start with numbers or times are more likely points. */
    private static boolean isName(String text) {
        return Double.isNaN(Numbers.plain(text))
                && (!Names.isMissing(text) || Names.isCode(text))
                && !text.equals("true")
                && !text.equals("false")
                && !ColumnSample.isTime(text);
    }

    /** The values of a key that comes several times are a list. */
    private void fill(int slot, List<Cell> cells, TableRow row) throws BadLine {
        Cell first = cells.get(0);
        if (cells.size() > 1) {
            shaped.setList(
                    slot,
                    cells.stream()
                            .flatMap(cell ->
                                    (cell.value == null ? row.elements(cell.slot) : List.of(cell.value)).stream())
                            .sorted()
                            .toList());
        } else if (first.value == null) {
            shaped.copy(slot, row, first.slot);
        } else {
            shaped.set(slot, first.value);
        }
    }
}
