package dev.flinkps.ml.internal.batch;

import dev.flinkps.ml.internal.vectors.Vectors;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Some adjacent rows of a {@link ColumnBatch}, so few that a vector for each of them and for each of their cells takes little memory. It numbers
 * those cells anew, input by input. The cells of fields that are no input come last. It is reused from chunk to chunk.
 */
public final class Chunk {
    private final int inputs;
    private final IntUnaryOperator inputOfField;
    private ColumnBatch batch = new ColumnBatch();
    private int first;
    private int rows;

    /** The first cell of each input, then of those without one, and then the number of cells. */
    private final int[] inputStarts;

    private int[] inBatch = {};
    private int[] inputOf = {};

    /** By the batch's cell: its number here plus one, or 0. */
    private int[] numberOf = {};

    /** The cells of each row, and the rows of each cell. */
    private int[] rowStarts = {};

    private int[] codes = {};
    private int[] cellStarts = {};
    private int[] users = {};

    /** The function gives -1 for a field that is no input. */
    public Chunk(int inputs, IntUnaryOperator inputOfField) {
        this.inputs = inputs;
        this.inputOfField = inputOfField;
        inputStarts = new int[inputs + 2];
    }

    public void fill(ColumnBatch whole, int from, int count) {
        for (int cell = 0; cell < cells(); cell++) {
            numberOf[inBatch[cell]] = 0;
        }
        batch = whole;
        first = from;
        rows = count;
        int offset = batch.rowStart(from);
        rowStarts = IntArrays.grow(rowStarts, rows + 1);
        for (int row = 0; row <= rows; row++) {
            rowStarts[row] = batch.rowStart(from + row) - offset;
        }
        numberCells(offset, rowStarts[rows]);
        codes = IntArrays.grow(codes, rowStarts[rows]);
        for (int place = 0; place < rowStarts[rows]; place++) {
            codes[place] = numberOf[batch.cellAt(offset + place)] - 1;
        }
        cellStarts = IntArrays.EMPTY_ARRAY;
    }

    private void numberCells(int offset, int places) {
        numberOf = IntArrays.grow(numberOf, batch.cells());
        IntArrayList found = new IntArrayList();
        Arrays.fill(inputStarts, 0);
        for (int place = offset; place < offset + places; place++) {
            int cell = batch.cellAt(place);
            if (numberOf[cell] == 0) {
                int input = inputOfField.applyAsInt(batch.field(cell));
                // Until the cell has its number, that place holds its input.
                numberOf[cell] = (input < 0 ? inputs : input) + 1;
                inputStarts[numberOf[cell]]++;
                found.add(cell);
            }
        }
        for (int input = 0; input <= inputs; input++) {
            inputStarts[input + 1] += inputStarts[input];
        }
        int[] next = inputStarts.clone();
        inBatch = IntArrays.grow(inBatch, found.size());
        inputOf = IntArrays.grow(inputOf, found.size());
        for (int i = 0; i < found.size(); i++) {
            int cell = found.getInt(i);
            int input = numberOf[cell] - 1;
            inBatch[next[input]] = cell;
            inputOf[next[input]] = input;
            numberOf[cell] = ++next[input];
        }
    }

    private void listUsers() {
        cellStarts = new int[cells() + 1];
        for (int place = 0; place < rowStarts[rows]; place++) {
            cellStarts[codes[place] + 1]++;
        }
        for (int cell = 0; cell < cells(); cell++) {
            cellStarts[cell + 1] += cellStarts[cell];
        }
        int[] next = cellStarts.clone();
        users = IntArrays.grow(users, rowStarts[rows]);
        for (int row = 0; row < rows; row++) {
            for (int place = rowStarts[row]; place < rowStarts[row + 1]; place++) {
                users[next[codes[place]]++] = row;
            }
        }
    }

    public ColumnBatch batch() {
        return batch;
    }

    /** The batch's number of its row 0. */
    public int firstRow() {
        return first;
    }

    public int rows() {
        return rows;
    }

    public int cells() {
        return inputStarts[inputs + 1];
    }

    /** An input's cells are those from its start to that of the next. */
    public int inputStart(int input) {
        return inputStarts[input];
    }

    /** The cells before this one are of an input. */
    public int inputCells() {
        return inputStarts[inputs];
    }

    public int inputOf(int cell) {
        return inputOf[cell];
    }

    /** The batch's number of a cell's first feature. */
    public int start(int cell) {
        return batch.start(inBatch[cell]);
    }

    public int end(int cell) {
        return batch.start(inBatch[cell] + 1);
    }

    /** A row's cells are at the places from its start to that of the next row. */
    public int rowStart(int row) {
        return rowStarts[row];
    }

    public int cellAt(int place) {
        return codes[place];
    }

    /** Adds the vectors of a row's cells to the sum. */
    public void addCells(int row, float[][] ofCell, float[] sum) {
        Vectors.addRows(sum, ofCell, codes, rowStarts[row], rowStarts[row + 1]);
    }

    /** The sum of the vectors of the rows that have this cell. That is a row's own vector if there is one row, and otherwise it fills the room. */
    public float[] sumRows(int cell, float[][] ofRow, float[] room) {
        if (cellStarts.length == 0) {
            listUsers();
        }
        float[] first = ofRow[users[cellStarts[cell]]];
        if (cellStarts[cell + 1] == cellStarts[cell] + 1) {
            return first;
        }
        System.arraycopy(first, 0, room, 0, room.length);
        Vectors.addRows(room, ofRow, users, cellStarts[cell] + 1, cellStarts[cell + 1]);
        return room;
    }
}
