package dev.flinkps.ml.internal.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.parquet.Column.Enclosure;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.Syntax;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Fills a row's cells from the columns of a file. */
final class RowAssembler {
    /** Where pandas keeps the numbers of the rows, once they have been filtered or shuffled. */
    private static final Pattern PANDAS_INDEX = Pattern.compile("__index_level_[0-9]+__");
    /** About what a string takes beside its characters. */
    private static final int KEY_OVERHEAD_BYTES = 32;

    private final ParquetFile file;
    private final TableRow row;
    private final List<Column> columns;
    private final FlatColumns flat;
    private final boolean keepsNulls;
    /** By the place in {@link #columns}. A column in an enclosure has none, since its keys name its cells. */
    private final int[] slots;
    /** The current row's keys, by the index of their column. */
    private final Map<Integer, List<String>> keys = new HashMap<>();

    private long keyBytes;
    private int openGroup = -1;
    /** Those of the columns in lists and maps. */
    private ColumnCursor[] cursors = {};

    RowAssembler(ParquetFile file, TableRow row, Schema schema) {
        keepsNulls = schema.syntax() != Syntax.FIRST;
        this.file = file;
        this.row = row;
        List<Column> all = SchemaWalk.columnsOf(file, schema);
        file.checkChunks(all);
        columns = all.stream()
                .filter(column -> !PANDAS_INDEX.matcher(column.name()).matches())
                .toList();
        if (columns.isEmpty()) {
            throw file.refusal("has no columns.");
        }
        slots = columns.stream()
                .mapToInt(column -> column.enclosures().isEmpty() ? newSlot(column.name()) : -1)
                .toArray();
        flat = new FlatColumns(
                file, columns.stream().filter(column -> !column.isRepeated()).toList(), row);
    }

    /** The maps, the lists of lists or of structs, and the structs that may be vectors. */
    List<String> nestedNames() {
        return columns.stream()
                .map(column -> column.enclosures().isEmpty()
                        ? vectorAround(column)
                        : column.enclosures().get(0).name())
                .filter(name -> !name.isEmpty())
                .map(Cells::normalized)
                .distinct()
                .toList();
    }

    private static String vectorAround(Column column) {
        return column.isList() && column.name().endsWith(".values")
                ? column.name().substring(0, column.name().lastIndexOf('.'))
                : "";
    }

    private int newSlot(String name) {
        int known = row.names().size();
        int slot = row.slotOf(name);
        if (slot < known) {
            throw file.refusal("has two columns named " + BadLine.quoted(Cells.normalized(name)) + ".");
        }
        return slot;
    }

    /** Rows must be asked for in order, but any may be left out. */
    void fill(int group, long rowInGroup) throws IOException, BadLine {
        if (group != openGroup) {
            PageMemory memory = new PageMemory(file);
            flat.open(file.group(group), memory);
            cursors = columns.stream()
                    .filter(Column::isRepeated)
                    .map(column -> new ColumnCursor(file, column, file.group(group), memory))
                    .toArray(ColumnCursor[]::new);
            openGroup = group;
        }
        flat.moveTo(rowInGroup);
        if (cursors.length == 0) {
            flat.fillRow();
        } else {
            fillNested(rowInGroup);
        }
    }

    private void fillNested(long rowInGroup) throws IOException, BadLine {
        row.clear();
        keys.clear();
        keyBytes = 0;
        int repeated = 0;
        for (int i = 0; i < slots.length; i++) {
            Column column = columns.get(i);
            if (!column.isRepeated()) {
                flat.fillCell(i - repeated, slots[i]);
                continue;
            }
            ColumnCursor cursor = cursors[repeated++];
            cursor.moveTo(rowInGroup);
            if (column.isKey()) {
                readKeys(column, cursor);
            } else if (slots[i] < 0) {
                readEnclosed(column, cursor);
            } else {
                do {
                    byte[] text = cursor.take();
                    if (text.length > 0 || isNullElement(column, cursor)) {
                        put(column, slots[i], text);
                    }
                } while (cursor.nextInRow());
            }
        }
    }

    private void put(Column column, int slot, byte[] text) throws BadLine {
        if (!column.isList()) {
            row.set(slot, text, 0, text.length);
        } else {
            row.addElement(slot, text);
        }
    }

    /** For an entry without a value. It holds its place in a list, or the later numbers would move up. */
    private boolean isNullElement(Column column, ColumnCursor cursor) {
        return keepsNulls && column.isList() && cursor.definition() >= column.elementDefinition();
    }

    private void readKeys(Column column, ColumnCursor cursor) throws IOException, BadLine {
        Enclosure map = column.enclosures().get(column.enclosures().size() - 1);
        List<String> found = new ArrayList<>();
        do {
            if (cursor.definition() >= map.definition()) {
                byte[] key = cursor.take();
                keyBytes += key.length + KEY_OVERHEAD_BYTES;
                if (keyBytes > Cells.MAX_RECORD_BYTES) {
                    throw new BadLine("the record's keys are longer than the limit of 16 MiB");
                }
                found.add(new String(key, UTF_8));
            }
        } while (cursor.nextInRow());
        keys.put(column.index(), found);
    }

    private void readEnclosed(Column column, ColumnCursor cursor) throws IOException, BadLine {
        List<Enclosure> enclosures = column.enclosures();
        // A map's keys are listed for the whole row, but a list's indices start again with each list.
        int[] membersSeen = new int[enclosures.size()];
        do {
            for (int i = 0; i < membersSeen.length; i++) {
                Enclosure around = enclosures.get(i);
                if (around.keys() == Enclosure.BY_INDEX && cursor.repetition() < around.repetition()) {
                    membersSeen[i] = 0;
                }
                if (cursor.repetition() <= around.repetition() && cursor.definition() >= around.definition()) {
                    membersSeen[i]++;
                }
            }
            byte[] text = cursor.take();
            if (text.length > 0 || isNullElement(column, cursor)) {
                put(column, slotOf(column, membersSeen), text);
            }
        } while (cursor.nextInRow());
        for (int i = 0; i < membersSeen.length; i++) {
            Enclosure around = enclosures.get(i);
            file.check(
                    around.keys() == Enclosure.BY_INDEX
                            || membersSeen[i] == keysOf(around).size(),
                    "a map does not have a value for each key");
        }
    }

    private List<String> keysOf(Enclosure map) {
        return requireNonNull(keys.get(map.keys()));
    }

    private int slotOf(Column column, int[] membersSeen) throws BadLine {
        StringBuilder name = new StringBuilder();
        for (int i = 0; i < membersSeen.length; i++) {
            Enclosure around = column.enclosures().get(i);
            int member = membersSeen[i] - 1;
            name.append(around.name())
                    .append('.')
                    .append(
                            around.keys() == Enclosure.BY_INDEX
                                    ? String.valueOf(member)
                                    : Cells.normalized(keysOf(around).get(member)));
        }
        if (name.append(column.name()).length() > SchemaWalk.MAX_NAME_CHARS) {
            throw new BadLine("a name is longer than the limit of " + SchemaWalk.MAX_NAME_CHARS + " characters");
        }
        int slot = row.slotOf(name.toString());
        if (slot >= TableRow.MAX_COLUMNS) {
            throw file.refusal(
                    "has maps or lists that give more than the limit of " + TableRow.MAX_COLUMNS + " columns.");
        }
        return slot;
    }
}
