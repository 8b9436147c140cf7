package dev.flinkps.ml.internal.table;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The first values of each column of a table, in bounded memory. */
public final class TableSample {
    public static final int MOST_ROWS = 4096;

    private static final int FEWEST_REPEATS = 20;

    /** Training "nearly always" has a column that this share of the records has. */
    private static final double USUAL_SHARE = 0.9;

    /** A first file of fewer rows says little about what later ones must have. */
    private static final int TELLING_ROWS = 20;

    private static final int MOST_CELLS = 1 << 19;
    private static final int MOST_CHARS = 1 << 25;

    /** In the order in which the columns were first seen. */
    private final Map<String, List<String>> cells = new LinkedHashMap<>();

    /** For each cell, the row that it is of. */
    private final Map<String, IntArrayList> rowsOfCells = new HashMap<>();

    /** By column, the cells that are empty, and those that are missing unless they are codes. */
    private final Map<String, Integer> emptyCells = new HashMap<>();

    private final Map<String, Integer> codeCells = new HashMap<>();

    /** For each column of the first file, the rows of all files that have it. */
    private final Map<String, Integer> rowsOfFilesWith = new HashMap<>();

    private final Set<String> namesOfFile = new HashSet<>();
    private int rowsOfEarlierFiles;

    private List<String> lastNames = List.of();
    private int lastCount;
    private char separator;
    private int rows;
    private long cellCount;
    private long chars;

    /** Whether it is filled to this share, from 0 to 1. */
    public boolean hasReached(double share) {
        return rows >= MOST_ROWS * share || cellCount >= MOST_CELLS * share || chars >= MOST_CHARS * share;
    }

    public void add(TableRow row) {
        addNames(row.names());
        for (int i = 0; i < row.filledCount; i++) {
            String cell = row.text(row.filled[i]);
            List<String> column = cells.get(row.names().get(row.filled[i]));
            if (column != null && !Names.isMissing(cell) && !cell.equals("[]")) {
                column.add(cell);
                rowsOfCells
                        .computeIfAbsent(row.names().get(row.filled[i]), unused -> new IntArrayList())
                        .add(rows);
                cellCount++;
                chars += cell.length();
            } else if (cell.isEmpty() || Names.isCode(cell)) {
                (cell.isEmpty() ? emptyCells : codeCells).merge(row.names().get(row.filled[i]), 1, Integer::sum);
            }
        }
        rows++;
    }

    @SuppressWarnings("ReferenceEquality") // A row keeps its list of names, and only adds to it.
    private void addNames(List<String> names) {
        for (int slot = names == lastNames ? lastCount : 0; slot < names.size(); slot++) {
            cells.computeIfAbsent(names.get(slot), unused -> new ArrayList<>());
            namesOfFile.add(names.get(slot));
        }
        lastNames = names;
        lastCount = names.size();
    }

    /** Says that the next rows are of another file. */
    public void endFile() {
        if (rowsOfEarlierFiles == 0 && rows >= TELLING_ROWS) {
            namesOfFile.forEach(name -> rowsOfFilesWith.put(name, 0));
        }
        namesOfFile.forEach(
                name -> rowsOfFilesWith.computeIfPresent(name, (unused, sum) -> sum + rows - rowsOfEarlierFiles));
        namesOfFile.clear();
        rowsOfEarlierFiles = rows;
    }

    /** Later files that lack a column of the first one do not count, since a misspelled header would otherwise excuse itself. */
    private Column withShare(Column column, int values) {
        double share = (double) values / Math.max(1, rowsOfFilesWith.getOrDefault(column.name(), rows));
        return share >= USUAL_SHARE
                ? column.seen(false, Math.floor(1000 * share) / 1000)
                : column.seen(values <= rows / 2, 0);
    }

    /** That of the cells, where the format has one. */
    public char separator() {
        return separator;
    }

    public void setSeparator(char separator) {
        this.separator = separator;
    }

    public int rows() {
        return rows;
    }

    public Map<String, List<String>> cells() {
        return cells;
    }

    /**
     * The earlier schema with the columns that it does not have yet.
     *
     * @param declared the kinds that the user has given, also of columns that the sample lacks
     * @param typed whether the format has a null of its own
     */
    public Schema settle(Schema earlier, Map<String, Kind> declared, Spellings spellings, boolean raw, boolean typed) {
        List<Column> columns = new ArrayList<>(earlier.columns());
        Map<String, List<String>> all = new LinkedHashMap<>(cells);
        declared.keySet().forEach(name -> all.putIfAbsent(name, List.of()));
        all.forEach((name, values) -> {
            Kind kind = declared.get(name);
            if (earlier.placeOf(name) < 0 && (kind != null || columns.size() < Schema.MAX_COLUMNS)) {
                ColumnSample.Gaps gaps =
                        new ColumnSample.Gaps(typed, emptyCells.getOrDefault(name, 0), codeCells.getOrDefault(name, 0));
                ColumnSample sample = new ColumnSample(name, values, gaps, spellings);
                Column column = kind == null || kind == Kind.OPEN ? sample.settle(raw) : sample.as(kind);
                columns.add(withShare(column, values.size() + (column.reading().codes() ? gaps.codes() : 0)));
            }
        });
        return new Schema(
                columns, earlier.isSampled() || (rows > 0 && earlier.columns().isEmpty()), earlier.syntax());
    }

    /** Whether a column that is not constant has the same value each time that an id comes again, but for a stray one in a hundred. */
    public boolean determines(String id, String column) {
        String[] ids = byRow(id);
        String[] values = byRow(column);
        Map<String, String> first = new HashMap<>();
        int repeats = 0;
        int conflicts = 0;
        for (int row = 0; row < rows; row++) {
            String earlier =
                    ids[row].isEmpty() || values[row].isEmpty() ? null : first.putIfAbsent(ids[row], values[row]);
            repeats += earlier == null ? 0 : 1;
            conflicts += earlier == null || earlier.equals(values[row]) ? 0 : 1;
        }
        return repeats >= FEWEST_REPEATS
                && conflicts <= repeats / 100
                && Set.copyOf(first.values()).size() > 1;
    }

    private String[] byRow(String column) {
        String[] all = new String[rows];
        Arrays.fill(all, "");
        IntArrayList places = rowsOfCells.getOrDefault(column, IntArrayList.of());
        for (int cell = 0; cell < places.size(); cell++) {
            all[places.getInt(cell)] = cells.getOrDefault(column, List.of()).get(cell);
        }
        return all;
    }

    /** Whether the values of a column mostly look like lists. */
    public boolean mayHoldLists(String name) {
        List<String> values = cells.getOrDefault(name, List.of());
        return values.stream()
                        .filter(cell -> cell.indexOf(ListCells.USUAL_SEPARATOR) > 0)
                        .count()
                > values.size() / 4;
    }

    /** Whether a column's cells are lists, though nothing has declared them to be. */
    public boolean holdsLists(String name) {
        List<String> values = cells.getOrDefault(name, List.of());
        return "|;^"
                .chars()
                .anyMatch(separator -> values.stream().anyMatch(cell -> cell.indexOf(separator) > 0)
                        && new ListSample(values, (char) separator).partsRecur());
    }

    /** The column with the keys of its owner, whose names it spells alike. With a length above 0, it is a history. */
    public Column sharing(Column column, Column owner, int length) {
        List<String> ofOwner = cells.getOrDefault(owner.name(), List.of());
        Reading own = column.reading();
        String padding = own.padding();
        char spelling = column.spelling();
        if (length > 0) {
            // The first histories of a log are short, so they may show neither their padding nor their separator.
            padding = padding.equals("0")
                            || ofOwner.stream()
                                    .noneMatch(cell -> Names.ofCell(cell).equals("0"))
                    ? "0"
                    : Reading.NO_ID;
            spelling = !ofOwner.isEmpty() && ofOwner.stream().noneMatch(ListCells::hasAnySeparator)
                    ? ListCells.ANY_SEPARATOR
                    : spelling;
        }
        Kind kind = length > 0
                ? Kind.SEQUENCE
                : column.kind().isList() ? column.kind() : owner.kind().isList() ? Kind.CATEGORY : owner.kind();
        return new Column(
                column.name(),
                kind,
                spelling,
                0,
                0,
                // An empty history is common, but a misnamed one must not pass for it.
                length == 0 && column.rare(),
                length > 0 ? Math.max(0.5, column.usual()) : column.usual(),
                new Reading(own.single(), owner.reading().codes(), List.of(), padding, owner.name(), length, false));
    }
}
