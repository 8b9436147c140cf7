package dev.flinkps.ml.internal.cells;

/**
 * Some rows of a table, column by column, with one number for each cell. A cell is what a record has in one field. A short one stays unread, as
 * a word for {@link Words}, so that a batch in which it comes again reads it only once. One whose only feature has the value 1 is that feature's
 * key. Any other cell is 0 here, as a missing one is. A row never changes once an example has it.
 */
public record CellBlock(Words words, int rows, long[] numbers, boolean[] areKeys) {
    /** No feature of a block has a larger value, since a word has at most eight digits. */
    public static final float LARGEST_VALUE = 1e8f;

    public CellBlock(Words words, int rows) {
        this(words, rows, new long[words.fields().length * rows], new boolean[words.fields().length * rows]);
    }

    /** Adds the features of the cell at this place, which is its column times the rows, plus its row. It may have none. */
    public void read(int field, int place, Features into) {
        if (areKeys[place]) {
            into.addRead(numbers[place]);
        } else if (numbers[place] != 0) {
            words.read(field, numbers[place], into);
        }
    }
}
