package dev.flinkps.ml.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.EightBytes;
import dev.flinkps.ml.internal.text.Quotes;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the cells of a record of separated values. Unless it has quotes, they stay where they are, and no string is made. */
public final class CsvSplitter implements RowSplitter {
    /** For a separator such as §, which takes several bytes, or another one in each encoding. */
    private static final char STAND_IN = 1;

    private final TableRow row = new TableRow();
    private final boolean named;
    private final boolean eachShowsSeparator;
    private final int optionalSlot;
    private final byte[] initials;
    private boolean verbatim;
    private char separator;

    private byte[] bytes = {};
    private byte[] unquoted = {};
    /** Cell i lies after bound i and before bound i + 1. */
    private int[] bounds = new int[2 * Long.SIZE];

    /**
     * @param names none to know the columns by their positions, from 1
     * @param separator may be {@link Quotes#ANY_SEPARATOR}
     * @param optionalSlot the column that a record with a cell too few has left out, or -1
     */
    public CsvSplitter(List<String> names, char separator, int optionalSlot) {
        this.separator = separator == Quotes.ANY_SEPARATOR ? ',' : separator;
        this.optionalSlot = optionalSlot;
        eachShowsSeparator = separator == Quotes.ANY_SEPARATOR;
        named = !names.isEmpty();
        names.forEach(row::addDenseSlot);
        initials = new byte[names.size()];
        for (int slot = 0; slot < initials.length; slot++) {
            initials[slot] = (names.get(slot) + " ").getBytes(UTF_8)[0];
        }
    }

    /** For ratings, edges and tables without a schema, whose keys depend on it: a quoted cell keeps its backslashes and its CRs. */
    public static CsvSplitter verbatim(List<String> names, char separator, int optionalSlot) {
        CsvSplitter splitter = new CsvSplitter(names, separator, optionalSlot);
        splitter.verbatim = true;
        return splitter;
    }

    public static CsvSplitter verbatim() {
        return verbatim(List.of(), ',', -1);
    }

    /** That of the last record. */
    public char separator() {
        return separator;
    }

    /** A cell of the last row, which is never taken for a list. */
    public String text(int slot) {
        return restored(Cells.decode(bytes, row.starts[slot], row.ends[slot]));
    }

    /** The cells of one record, without their quotes and the blanks around them. */
    public List<String> cells(String record, char between) throws BadLine {
        separator = between;
        byte[] text = record.getBytes(UTF_8);
        int count = findCells(text, 0, text.length);
        List<String> cells = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            cells.add(cell(i));
        }
        return cells;
    }

    private String cell(int index) {
        return restored(new String(bytes, bounds[index] + 1, bounds[index + 1] - bounds[index] - 1, UTF_8));
    }

    private String restored(String cell) {
        return Cells.trim(verbatim && separator > 0x7f ? cell.replace(STAND_IN, separator) : cell);
    }

    @Override
    public @Nullable TableRow split(byte[] text, int start, int end) throws BadLine {
        int width = row.names().size();
        int count = eachShowsSeparator && (!named || verbatim) ? -1 : findCells(text, start, end);
        if (eachShowsSeparator && count != width) {
            separator = Cells.separatorFor(Cells.decode(text, start, end), named ? width : 0);
            count = findCells(text, start, end);
        }
        if (named && count == width) {
            row.bytes = bytes;
            for (int slot = 0; slot < width; slot++) {
                row.starts[slot] = bounds[slot] + 1;
                row.ends[slot] = bounds[slot + 1];
            }
        } else {
            fit(count);
        }
        return named && mayBeHeader() && isHeader() ? null : row;
    }

    private void fit(int cells) throws BadLine {
        int count = cells;
        while (!named && row.names().size() < count) {
            row.addDenseSlot(String.valueOf(row.names().size() + 1));
        }
        int width = row.names().size();
        while (count > width && cell(count - 1).isEmpty()) {
            count--;
        }
        int leftOut = named && count == width - 1 ? optionalSlot : -1;
        if (named ? count != width && leftOut < 0 : count < 2) {
            throw new BadLine("the record has " + count + (count == 1 ? " cell" : " cells") + ", but needs "
                    + (named ? width : "at least 2"));
        }
        row.bytes = bytes;
        for (int slot = 0, cell = 0; slot < width; slot++) {
            boolean present = slot != leftOut && cell < count;
            row.starts[slot] = present ? bounds[cell] + 1 : 0;
            row.ends[slot] = present ? bounds[++cell] : 0;
        }
    }

    private boolean mayBeHeader() {
        for (int slot = initials.length - 1; slot > 0; slot--) {
            byte first = row.starts[slot] < row.ends[slot] ? bytes[row.starts[slot]] : (byte) ' ';
            if (first > ' ' && (first | 0x20) != (initials[slot] | 0x20)) {
                return false;
            }
        }
        return true;
    }

    private boolean isHeader() {
        return IntStream.range(0, initials.length)
                .allMatch(slot ->
                        Cells.normalized(row.text(slot)).equals(row.names().get(slot)));
    }

    /** Whether this line, by itself, is a whole record with the right number of cells. */
    public boolean isWholeRecord(byte[] text, int start, int end) {
        try {
            return Quotes.of(text, start, end, separator) == Quotes.State.SOUND
                    && findCells(text, start, end) >= row.names().size() - (optionalSlot < 0 ? 0 : 1);
        } catch (BadLine e) {
            return false;
        }
    }

    private int findCells(byte[] text, int start, int end) throws BadLine {
        if (separator > 0x7f) {
            return findQuotedCells(text, start, end);
        }
        bytes = text;
        bounds[0] = start - 1;
        int count = 0;
        for (int from = start; from < end; from += Long.SIZE) {
            int[] found = roomFor(count);
            int length = Math.min(Long.SIZE, end - from);
            long places = 0;
            long quotes = 0;
            int done = 0;
            for (; done <= length - Long.BYTES; done += Long.BYTES) {
                long word = EightBytes.at(text, from + done);
                places |= EightBytes.placesOf(word, separator) << done;
                quotes |= EightBytes.signOf(word, '"');
            }
            for (; done < length; done++) {
                places |= (text[from + done] == separator ? 1L : 0) << done;
                quotes |= text[from + done] == '"' ? EightBytes.HIGH_BITS : 0;
            }
            if ((quotes & EightBytes.HIGH_BITS) != 0) {
                return findQuotedCells(text, start, end);
            }
            for (; places != 0; places &= places - 1) {
                found[++count] = from + Long.numberOfTrailingZeros(places);
            }
        }
        bounds[++count] = end;
        return count;
    }

    /** For 65 more cells. */
    private int[] roomFor(int count) throws BadLine {
        if (count + Long.SIZE + 1 >= bounds.length) {
            if (count > TableRow.MAX_COLUMNS) {
                throw new BadLine("the record has more than the limit of " + TableRow.MAX_COLUMNS + " cells");
            }
            bounds = Arrays.copyOf(bounds, Math.min(2 * bounds.length, count + TableRow.MAX_COLUMNS / 8));
        }
        return bounds;
    }

    private int findQuotedCells(byte[] text, int start, int end) throws BadLine {
        if (separator <= 0x7f) {
            return unquote(text, start, end, separator);
        }

        byte[] marked =
                Cells.decode(text, start, end).replace(separator, STAND_IN).getBytes(UTF_8);
        return unquote(marked, 0, marked.length, STAND_IN);
    }

    private int unquote(byte[] text, int start, int end, char between) throws BadLine {
        boolean backslash = !verbatim && Quotes.usesBackslash(text, start, end, between);
        unquoted = ByteArrays.grow(unquoted, end - start + 1, 0);
        bytes = unquoted;
        bounds[0] = -1;
        int count = 0;
        int used = 0;
        for (int at = start; at <= end; at++) {
            int first = Quotes.skipBlanks(text, at, end, between);
            while (verbatim && first < end && text[first] >= 0 && text[first] < ' ' && text[first] != between) {
                first = Quotes.skipBlanks(text, first + 1, end, between);
            }
            if (first < end && text[first] == '"') {
                int close = Quotes.closing(text, first + 1, end, backslash);
                if (close == end) {
                    throw new BadLine("a quote is not closed");
                }
                for (at = first + 1; at < close; at++) {
                    // A line break in a cell is LF, whichever the file has.
                    at += Quotes.isEscape(text, at, end, backslash)
                                    || (!verbatim && text[at] == '\r' && text[at + 1] == '\n')
                            ? 1
                            : 0;
                    unquoted[used++] = text[at];
                }
                at = close + 1;
            }
            while (at < end && text[at] != between) {
                unquoted[used++] = text[at++];
            }
            roomFor(count)[++count] = used++;
        }
        return count;
    }
}
