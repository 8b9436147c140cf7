package dev.flinkps.ml.internal.batch;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import it.unimi.dsi.fastutil.booleans.BooleanArrays;
import it.unimi.dsi.fastutil.floats.FloatArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Examples by columns, each as a dictionary of its distinct cells and the code of each row's cell. A cell is the features that an example has in
 * one field. Most cells come again, so a model computes each once, and adds up its errors before it pushes them.
 *
 * <p>Cells are told apart by their features and numbered as they first come, however the examples were read. So the order of every sum depends
 * only on the examples, and a restored or a replayed batch gives the same bits.
 */
public final class ColumnBatch {
    /** How many sums {@link #sumByCell} keeps for each cell. */
    public static final int TERMS = 4;

    private static final int KEYS_IN_A_PULL = 2048;

    private final ColumnCoder coder = new ColumnCoder();
    private final DistinctCells cells = coder.cells;

    /** The codes again, row by row, for the models that go that way. Empty until one asks. */
    private int[] rowStarts = {};

    private int[] codesByRow = {};

    private List<SparseExample> examples = List.of();

    /** By row, since going to each example again would wait for memory. A weight is 0 unless the example is learned. */
    private float[] labels = {};

    private float[] weights = {};
    private boolean[] heldOut = {};

    public static ColumnBatch of(List<SparseExample> examples) {
        return new ColumnBatch().fill(examples);
    }

    /** Takes these examples in place of those that it had. */
    public ColumnBatch fill(List<SparseExample> rows) {
        rowStarts = IntArrays.EMPTY_ARRAY;
        relabel(rows);
        coder.code(rows);
        return this;
    }

    /** Takes the labels and weights of these examples, which have the same features. */
    public void relabel(List<SparseExample> rows) {
        examples = rows;
        labels = FloatArrays.grow(labels, rows.size());
        weights = FloatArrays.grow(weights, rows.size());
        heldOut = BooleanArrays.grow(heldOut, rows.size());
        int row = 0;
        for (SparseExample example : rows) {
            labels[row] = example.label();
            weights[row] = example.isLearned() ? example.weight() : 0;
            heldOut[row++] = example.isHeldOut();
        }
    }

    /** For their labels, weights and ids. */
    public List<SparseExample> examples() {
        return examples;
    }

    public SparseExample example(int row) {
        return examples.get(row);
    }

    public int rows() {
        return examples.size();
    }

    /** NaN for an example that has none. */
    public float label(int row) {
        return labels[row];
    }

    /** 0 for an example that is not learned. */
    public float weight(int row) {
        return weights[row];
    }

    public boolean isLearned(int row) {
        return weights[row] > 0;
    }

    public boolean isHeldOut(int row) {
        return heldOut[row];
    }

    public boolean learnsAny() {
        return IntStream.range(0, rows()).anyMatch(this::isLearned);
    }

    /** A row's cells are at the places from its start to that of the next row, by their fields in rising order. */
    public int rowStart(int row) {
        if (rowStarts.length == 0) {
            listByRow();
        }
        return rowStarts[row];
    }

    private void listByRow() {
        int[] starts = new int[rows() + 1];
        for (int at = 0; at < coder.size; at++) {
            starts[coder.rows[at] + 1]++;
        }
        for (int row = 0; row < rows(); row++) {
            starts[row + 1] += starts[row];
        }
        rowStarts = starts.clone();
        codesByRow = IntArrays.grow(codesByRow, coder.size);
        for (int at = 0; at < coder.size; at++) {
            codesByRow[starts[coder.rows[at]]++] = coder.codes[at];
        }
    }

    public int cellAt(int place) {
        return codesByRow[place];
    }

    public int cells() {
        return cells.size;
    }

    public int field(int cell) {
        return cells.fields[cell];
    }

    /** A cell's features are those from its start to that of the next cell. */
    public int start(int cell) {
        return cells.starts[cell];
    }

    public int features() {
        return start(cells());
    }

    public long key(int feature) {
        return cells.keys[feature];
    }

    public float value(int feature) {
        return cells.values[feature];
    }

    /** A row's features, in their order. */
    public int[] featuresOf(int row) {
        int[] features = new int[sizeOf(row)];
        int count = 0;
        for (int place = rowStart(row); place < rowStart(row + 1); place++) {
            for (int feature = start(cellAt(place)); feature < start(cellAt(place) + 1); feature++) {
                features[count++] = feature;
            }
        }
        return features;
    }

    /** The number of a row's features. */
    public int sizeOf(int row) {
        return coder.features[row];
    }

    /** Requests each feature's row, whose position is then the feature's number. */
    public void pullFrom(ParameterTable table, Request request) {
        for (int from = 0; from < features(); from += KEYS_IN_A_PULL) {
            request.pull(table, Arrays.copyOfRange(cells.keys, from, Math.min(features(), from + KEYS_IN_A_PULL)));
        }
        pullRepeats(table, request, field -> true);
    }

    /** Likewise for some fields, whose features have their positions in the same order. */
    public void pullFrom(ParameterTable table, Request request, IntPredicate fields) {
        boolean taken = false;
        for (int cell = 0; cell < cells(); cell++) {
            taken = (cell > 0 && field(cell) == field(cell - 1)) ? taken : fields.test(field(cell));
            if (taken) {
                request.pull(table, Arrays.copyOfRange(cells.keys, start(cell), start(cell + 1)));
            }
        }
        pullRepeats(table, request, fields);
    }

    private void pullRepeats(ParameterTable table, Request request, IntPredicate fields) {
        if (table.sightingsToAdmit() > 1) {
            // A table counts how often a key is requested, so a cell that comes again must be.
            int[] seen = new int[cells()];
            for (int at = 0; at < coder.size; at++) {
                int cell = coder.codes[at];
                if (++seen[cell] > 1 && seen[cell] <= table.sightingsToAdmit() && fields.test(field(cell))) {
                    request.pull(table, Arrays.copyOfRange(cells.keys, start(cell), start(cell + 1)));
                }
            }
        }
    }

    /** For each row, the sum of a number of each of its cells. */
    public double[] sumByRow(double[] ofCells) {
        double[] sums = new double[rows()];
        int[] rows = coder.rows;
        int[] codes = coder.codes;
        for (int at = 0, end = coder.size; at < end; at++) {
            sums[rows[at]] += ofCells[codes[at]];
        }
        return sums;
    }

    /** For each cell, the sums of four numbers of the rows that have it. Those of row or cell i start at {@code TERMS * i}. */
    public float[] sumByCell(float[] ofRows) {
        float[] sums = new float[TERMS * cells()];
        int[] rows = coder.rows;
        int[] codes = coder.codes;
        for (int at = 0, end = coder.size; at < end; at++) {
            int from = TERMS * rows[at];
            int to = TERMS * codes[at];
            sums[to + 3] += ofRows[from + 3];
            sums[to] += ofRows[from];
            sums[to + 1] += ofRows[from + 1];
            sums[to + 2] += ofRows[from + 2];
        }
        return sums;
    }

    /** Sets a row's numbers for {@link #sumByCell}. */
    public static void setTerms(float[] ofRows, int row, float first, float second, float third, float fourth) {
        ofRows[TERMS * row] = first;
        ofRows[TERMS * row + 1] = second;
        ofRows[TERMS * row + 2] = third;
        ofRows[TERMS * row + 3] = fourth;
    }
}
