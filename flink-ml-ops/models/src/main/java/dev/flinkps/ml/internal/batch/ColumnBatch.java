package dev.flinkps.ml.internal.batch;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.cells.CellStore;
import dev.flinkps.ml.internal.cells.CodedRow;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;

/**
 * Examples as a dictionary of their distinct cells, and for each row the numbers of its cells. A cell is the features that an example has in
 * one field. Most cells come again, so a model computes each once, and adds up its errors before it pushes them.
 *
 * <p>Cells are told apart by their features and numbered as they first come, however the examples were read. So the order of every sum depends
 * only on the examples, and a restored or a replayed batch gives the same bits.
 */
public final class ColumnBatch {
    /** How many sums {@link #sumByCell} keeps for each cell. */
    public static final int TERMS = 4;

    private static final int KEYS_IN_A_PULL = 2048;

    private final DistinctCells cells = new DistinctCells();
    private final RowCodes codes = new RowCodes(cells);
    private CellStore store = cells.store();
    private List<SparseExample> examples = List.of();
    private int[] rowStarts = {0};

    public static ColumnBatch of(List<SparseExample> examples) {
        return new ColumnBatch().fill(examples);
    }

    /** Takes these examples in place of those that it had. */
    public ColumnBatch fill(List<SparseExample> rows) {
        examples = rows;
        cells.clear();
        codes.clear();
        rowStarts = IntArrays.grow(rowStarts, rows.size() + 1);
        int row = 0;
        for (SparseExample example : rows) {
            CodedRow coded = example.coded();
            if (coded != null) {
                codes.add(coded);
            } else {
                codes.add(example.flat());
            }
            rowStarts[++row] = codes.size;
        }
        store = cells.store();
        return this;
    }

    /** Takes the labels and weights of these examples, which have the same features. */
    public void relabel(List<SparseExample> rows) {
        examples = rows;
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

    public boolean learnsAny() {
        return examples.stream().anyMatch(SparseExample::isLearned);
    }

    /** A row's cells are at the places from its start to that of the next row. */
    public int rowStart(int row) {
        return rowStarts[row];
    }

    public int cellAt(int place) {
        return codes.codes[place];
    }

    public int cells() {
        return cells.size();
    }

    public int field(int cell) {
        return store.fields()[cell];
    }

    /** A cell's features are those from its start to that of the next cell. */
    public int start(int cell) {
        return store.starts()[cell];
    }

    public int features() {
        return start(cells());
    }

    public long key(int feature) {
        return store.keys()[feature];
    }

    public float value(int feature) {
        return store.values()[feature];
    }

    /** A row's features, in their order. */
    public int[] featuresOf(int row) {
        int[] features = new int[sizeOf(row)];
        int count = 0;
        for (int place = rowStarts[row]; place < rowStarts[row + 1]; place++) {
            for (int feature = start(cellAt(place)); feature < start(cellAt(place) + 1); feature++) {
                features[count++] = feature;
            }
        }
        return features;
    }

    /** The number of a row's features. */
    public int sizeOf(int row) {
        int[] all = codes.codes;
        int[] starts = store.starts();
        int size = 0;
        for (int place = rowStarts[row]; place < rowStarts[row + 1]; place++) {
            size += starts[all[place] + 1] - starts[all[place]];
        }
        return size;
    }

    /** Requests each feature's row, whose position is then the feature's number. */
    public void pullFrom(ParameterTable table, Request request) {
        for (int from = 0; from < features(); from += KEYS_IN_A_PULL) {
            request.pull(table, Arrays.copyOfRange(store.keys(), from, Math.min(features(), from + KEYS_IN_A_PULL)));
        }
        if (table.sightingsToAdmit() > 1) {
            // A table counts how often a key is requested, so a cell that comes again must be.
            int[] seen = new int[cells()];
            for (int place = 0; place < codes.size; place++) {
                int cell = cellAt(place);
                if (++seen[cell] > 1 && seen[cell] <= table.sightingsToAdmit()) {
                    request.pull(table, Arrays.copyOfRange(store.keys(), start(cell), start(cell + 1)));
                }
            }
        }
    }

    /** The sum of a number for each of a row's cells. */
    public double sumOfRow(int row, double[] ofCell) {
        int[] all = codes.codes;
        double sum = 0;
        for (int place = rowStarts[row]; place < rowStarts[row + 1]; place++) {
            sum += ofCell[all[place]];
        }
        return sum;
    }

    /** Adds four numbers to the sums of each of a row's cells. Those of cell c start at {@code TERMS * c}. */
    public void sumByCell(int row, float[] sums, float first, float second, float third, float fourth) {
        int[] all = codes.codes;
        for (int place = rowStarts[row]; place < rowStarts[row + 1]; place++) {
            int at = TERMS * all[place];
            sums[at] += first;
            sums[at + 1] += second;
            sums[at + 2] += third;
            sums[at + 3] += fourth;
        }
    }
}
