package dev.flinkps.worker;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.ParameterTable;
import java.util.Arrays;
import java.util.List;

/** A {@linkplain ParameterTable#dense dense} table in one batch, by its own shape. Reading it needs {@link Request#pullAll}. */
public final class Tensor {
    private final ParameterTable table;
    private final Rows blocks;
    private final int size;

    private Tensor(ParameterTable table, Rows blocks) {
        this.table = table;
        this.blocks = blocks;
        size = table.shape().stream().reduce(1, (a, b) -> a * b);
    }

    /** Workers get one from {@link Step#tensor}. */
    public static Tensor of(ParameterTable table, Rows blocks) {
        if (table.shape().isEmpty()) {
            throw new BadInputException("Table " + table.name() + " is no tensor. Read it by its rows.");
        }
        return new Tensor(table, blocks);
    }

    public List<Integer> shape() {
        return table.shape();
    }

    /** The product of the shape. */
    public int size() {
        return size;
    }

    private int widthAt(int start) {
        return Math.min(table.width(), size - start);
    }

    private int positionAt(int start) {
        return blocks.positionOf(start / table.width());
    }

    /** A copy of the pulled values, in row-major order. */
    public float[] values() {
        float[] values = new float[size];
        float[] block = new float[table.width()];
        for (int start = 0; start < size; start += block.length) {
            blocks.read(positionAt(start), block);
            System.arraycopy(block, 0, values, start, widthAt(start));
        }
        return values;
    }

    /** A copy of the pulled values, with an array for each index of the first axis. */
    public float[][] matrix() {
        float[] values = values();
        float[][] matrix = new float[shape().get(0)][];
        int columns = size / matrix.length;
        Arrays.setAll(matrix, row -> Arrays.copyOfRange(values, row * columns, (row + 1) * columns));
        return matrix;
    }

    /** Pushes to every cell, in row-major order. */
    public void push(float[] cells) {
        if (cells.length != size) {
            throw misfit(cells.length + " values");
        }
        for (int start = 0; start < size; start += table.width()) {
            blocks.push(positionAt(start), Arrays.copyOfRange(cells, start, start + widthAt(start)));
        }
    }

    /** Pushes to every cell, from arrays like those of {@link #matrix}. */
    public void push(float[][] matrix) {
        int columns = size / shape().get(0);
        float[] cells = new float[size];
        for (int row = 0; row < Math.max(1, matrix.length); row++) {
            if (matrix.length != shape().get(0) || matrix[row].length != columns) {
                throw misfit(matrix.length + " rows" + (matrix.length == 0 ? "" : " of " + matrix[row].length));
            }
            System.arraycopy(matrix[row], 0, cells, row * columns, columns);
        }
        push(cells);
    }

    /** Pushes to one of the update function's extra columns, counted from 0, in every block. */
    public void pushExtra(int column, float value) {
        for (int start = 0; start < size; start += table.width()) {
            blocks.push(positionAt(start), widthAt(start) + column, value);
        }
    }

    private BadInputException misfit(String pushed) {
        return new BadInputException(
                "Tensor " + table.name() + " has shape " + shape() + ", but the push has " + pushed + ".");
    }
}
