package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Two towers. Each adds up the embeddings of its side's features and scales the sum to a length of 1. The scores are the cosine of the
 * two, and the loss. The tables are the embeddings of each side, how often each item was learned, and how many pairs were in all.
 *
 * @param sides the user's fields and the item's. The first of each is the id
 */
public record TowerFormula(@Override List<ParameterTable> tables, List<Fields> sides, double l2) implements Formula {
    public static final int USERS = 0;
    public static final int ITEMS = 1;
    public static final int COUNTS = 2;
    static final int TOTAL = 3;

    public int rank() {
        return tables.get(USERS).width();
    }

    @Override
    public int tableOf(SparseExample example, int feature) {
        return sideOf(example.field(feature));
    }

    private int sideOf(int field) {
        return sides.get(USERS).placeOf(field) >= 0 ? USERS : sides.get(ITEMS).placeOf(field) >= 0 ? ITEMS : -1;
    }

    /** The batch's number of the feature that is a side's id in this row, or -1. */
    public int idOf(ColumnBatch batch, int row, int side) {
        for (int place = batch.rowStart(row); place < batch.rowStart(row + 1); place++) {
            if (sides.get(side).placeOf(batch.field(batch.cellAt(place))) == 0) {
                return batch.start(batch.cellAt(place));
            }
        }
        return -1;
    }

    /** Gives the action each feature that a row has on one side. */
    void forEachFeature(ColumnBatch batch, int row, int side, IntConsumer action) {
        for (int place = batch.rowStart(row); place < batch.rowStart(row + 1); place++) {
            int cell = batch.cellAt(place);
            if (sideOf(batch.field(cell)) == side) {
                for (int feature = batch.start(cell); feature < batch.start(cell + 1); feature++) {
                    action.accept(feature);
                }
            }
        }
    }

    /** Whether a row has more on this side than its id. */
    boolean hasMoreThanId(ColumnBatch batch, int row, int side) {
        for (int place = batch.rowStart(row); place < batch.rowStart(row + 1); place++) {
            if (sides.get(side).placeOf(batch.field(batch.cellAt(place))) > 0) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void request(ColumnBatch batch, Request request) {
        LongArrayList[] keys = {new LongArrayList(), new LongArrayList(), new LongArrayList()};
        for (int row = 0; row < batch.rows(); row++) {
            forEachFeature(batch, row, USERS, feature -> keys[USERS].add(batch.key(feature)));
            forEachFeature(batch, row, ITEMS, feature -> keys[ITEMS].add(batch.key(feature)));
            int item = idOf(batch, row, ITEMS);
            if (item >= 0) {
                keys[COUNTS].add(batch.key(item));
            }
        }
        for (int table = 0; table < keys.length; table++) {
            request.pull(tables.get(table), keys[table].toLongArray());
        }
        request.pull(tables.get(TOTAL), 0);
    }

    /** The sum of a side's embeddings, without the feature {@code leftOut}. */
    float[] sumOf(ColumnBatch batch, int row, int side, int leftOut, Rows[] rows) {
        float[] sum = new float[rank()];
        float[] embedding = new float[sum.length];
        forEachFeature(batch, row, side, feature -> {
            if (feature != leftOut) {
                rows[side].read(rows[side].positionOf(batch.key(feature)), embedding);
                Vectors.add(sum, EmbeddingFormula.squashed(batch.value(feature)), embedding);
            }
        });
        return sum;
    }

    public float[] towerOf(ColumnBatch batch, int row, int side, Rows[] rows) {
        float[] tower = sumOf(batch, row, side, -1, rows);
        Vectors.normalize(tower);
        return tower;
    }

    @Override
    public Pass open() {
        return new TowerPass(this);
    }

    @Override
    public double prediction(double[] scores) {
        return scores[0];
    }

    @Override
    public double loss(double[] scores, float label) {
        return scores[1];
    }

    /** An impression without a click is no interaction. */
    @Override
    public boolean judges(ColumnBatch batch, int row) {
        SparseExample example = batch.example(row);
        return example.label() > 0 && example.weight() > 0 && idOf(batch, row, ITEMS) >= 0;
    }

    @Override
    public void signal(ColumnBatch batch, Rows[] rows, int order, float value) {
        int[] columns = tables.stream()
                .mapToInt(table -> Revertible.column(table, order))
                .toArray();
        for (int row = 0; row < batch.rows(); row++) {
            if (batch.isLearned(row) && judges(batch, row)) {
                for (int side : new int[] {USERS, ITEMS}) {
                    forEachFeature(
                            batch,
                            row,
                            side,
                            feature ->
                                    rows[side].push(rows[side].positionOf(batch.key(feature)), columns[side], value));
                }
                rows[COUNTS].push(rows[COUNTS].positionOf(batch.key(idOf(batch, row, ITEMS))), columns[COUNTS], value);
                rows[TOTAL].push(0, columns[TOTAL], value);
            }
        }
    }
}
