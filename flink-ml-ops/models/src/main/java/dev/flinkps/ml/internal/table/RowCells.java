package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cells of a record or of a part of one, apart from its reader. Parts can be put together again without being parsed. Immutable.
 *
 * @param texts for each name. A missing value is empty
 * @param marks the decimal sign of each column in its file, or empty where all have points
 */
public record RowCells(List<String> names, List<String> texts, String marks) {
    public static final RowCells NONE = new RowCells(List.of(), List.of(), "");

    /** No list has this spelling, since each of its elements would follow {@link TableRow#ELEMENT}. */
    private static final String EMPTY_LIST = "\u001e";

    /** The spellings are those of a text file, or null. */
    public static RowCells of(TableRow row, @Nullable Spellings spellings) {
        List<String> names = new ArrayList<>();
        List<String> texts = new ArrayList<>();
        StringBuilder marks = new StringBuilder();
        BitSet named = row.namedSlots();
        for (int slot = named.nextSetBit(0); slot >= 0; slot = named.nextSetBit(slot + 1)) {
            String name = row.names().get(slot);
            if (!name.isEmpty()) {
                names.add(name);
                texts.add(!row.isFilled(slot) && !row.dense && row.givesList(slot) ? EMPTY_LIST : row.text(slot));
                if (spellings != null) {
                    marks.append(spellings.of(Column.of(name, Kind.NUMBER)));
                }
            }
        }
        return new RowCells(names, texts, marks.toString());
    }

    public static RowCells of(String name, String text) {
        return new RowCells(List.of(name), List.of(text), "");
    }

    /** With one more cell, whose number would have a point. */
    public RowCells plus(String name, String text) {
        return new RowCells(
                Stream.concat(names.stream(), Stream.of(name)).toList(),
                Stream.concat(texts.stream(), Stream.of(text)).toList(),
                marks.isEmpty() ? "" : marks + ".");
    }

    /** The same cells, but only those of some columns. */
    public RowCells only(Predicate<String> wanted) {
        List<String> keptNames = new ArrayList<>(names.size());
        List<String> keptTexts = new ArrayList<>(names.size());
        StringBuilder keptMarks = new StringBuilder();
        for (int at = 0; at < names.size(); at++) {
            if (wanted.test(names.get(at))) {
                keptNames.add(names.get(at));
                keptTexts.add(texts.get(at));
                keptMarks.append(marks, Math.min(at, marks.length()), Math.min(at + 1, marks.length()));
            }
        }
        return new RowCells(keptNames, keptTexts, keptMarks.toString());
    }

    /** Empty for a column that it lacks. */
    public String text(String name) {
        int at = names.indexOf(name);
        return at < 0 || texts.get(at).equals(EMPTY_LIST) ? "" : texts.get(at);
    }

    /** NaN unless the column has a number. */
    public double number(String name) {
        int at = names.indexOf(name);
        try {
            return at < 0 ? Double.NaN : Numbers.parse(texts.get(at), markAt(at));
        } catch (BadLine e) {
            return Double.NaN;
        }
    }

    private char markAt(int at) {
        return marks.isEmpty() ? '.' : marks.charAt(at);
    }

    /** The elements of a cell, which is split as a model's column would be, or else at bars. Each has its one spelling. */
    public static List<String> elementsOf(String text, Optional<Column> column) {
        char separator = column.filter(known -> known.kind().isList() && known.spelling() != 0)
                .map(Column::spelling)
                .orElse(ListCells.USUAL_SEPARATOR);
        boolean weighted = column.filter(known -> known.kind() == Kind.WEIGHTED).isPresent();
        return ListCells.split(text, separator).stream()
                .map(element -> spelled(weighted ? ListCells.nameOf(element) : element))
                .toList();
    }

    /** The one spelling of a name, in which 7.0 is 7 and True is true. */
    public static String spelled(String text) {
        return Names.ofText(Normalizer.normalize(Cells.trim(text), Normalizer.Form.NFC));
    }

    /** Sets its cells in a row of typed values. The schema says in which columns a comma is a decimal sign. */
    public void addTo(TableRow row, Schema schema) throws BadLine {
        for (int at = 0; at < names.size(); at++) {
            int slot = row.slotOf(names.get(at));
            if (row.mentions(slot)) {
                throw new BadLine("column " + BadLine.quoted(names.get(at)) + " is given twice");
            }
            String text = texts.get(at);
            if (text.equals(EMPTY_LIST)) {
                row.setList(slot, List.of());
            } else if (markAt(at) != '.'
                    && (text.contains(",") || text.contains("."))
                    && Spellings.mayHoldAmounts(schema, names.get(at))) {
                double number = Numbers.parse(text, markAt(at));
                row.set(
                        slot,
                        Double.isFinite(number) ? BigDecimal.valueOf(number).toPlainString() : text);
            } else {
                row.set(slot, text);
            }
        }
    }
}
