package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import java.util.List;

/**
 * Two towers. Each adds up the embeddings of its side's features and scales the sum to a length of 1. The scores are the cosine of the
 * two, and the loss. The tables are the embeddings of each side, how often each item was learned, and how many pairs were in all.
 *
 * @param sides the user's fields and the item's. The first of each is the id
 */
public record TowerFormula(@Override List<ParameterTable> tables, List<Fields> sides, double l2)
        implements BatchFormula {
    public static final int USERS = 0;
    public static final int ITEMS = 1;
    public static final int COUNTS = 2;
    static final int TOTAL = 3;

    public int rank() {
        return tables.get(USERS).width();
    }

    @Override
    public int tableOf(SparseExample example, int feature) {
        int field = example.field(feature);
        return sides.get(USERS).placeOf(field) >= 0 ? USERS : sides.get(ITEMS).placeOf(field) >= 0 ? ITEMS : -1;
    }

    /** The feature that is a side's id, or -1. */
    public int idOf(SparseExample example, int side) {
        for (int i = 0; i < example.size(); i++) {
            if (sides.get(side).placeOf(example.field(i)) == 0) {
                return i;
            }
        }
        return -1;
    }

    @Override
    public void request(List<SparseExample> batch, Request request) {
        for (SparseExample example : batch) {
            for (int i = 0; i < example.size(); i++) {
                int side = tableOf(example, i);
                if (side >= 0) {
                    request.pull(tables.get(side), example.key(i));
                }
            }
            int item = idOf(example, ITEMS);
            if (item >= 0) {
                request.pull(tables.get(COUNTS), example.key(item));
            }
        }
        request.pull(tables.get(TOTAL), 0);
    }

    /** The sum of a side's embeddings, without the feature {@code leftOut}. */
    float[] sumOf(SparseExample example, int side, int leftOut, Rows[] rows) {
        float[] sum = new float[rank()];
        float[] row = new float[sum.length];
        for (int i = 0; i < example.size(); i++) {
            if (i != leftOut && tableOf(example, i) == side) {
                rows[side].read(rows[side].positionOf(example.key(i)), row);
                Vectors.add(sum, BatchFormula.squashed(example.value(i)), row);
            }
        }
        return sum;
    }

    public float[] towerOf(SparseExample example, int side, Rows[] rows) {
        float[] tower = sumOf(example, side, -1, rows);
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
    public boolean judges(SparseExample example) {
        return example.label() > 0 && example.weight() > 0 && idOf(example, ITEMS) >= 0;
    }

    @Override
    public void signal(List<SparseExample> batch, Rows[] rows, int order, float value) {
        int[] columns = tables.stream()
                .mapToInt(table -> Revertible.column(table, order))
                .toArray();
        for (SparseExample example : batch) {
            if (example.isLearned() && judges(example)) {
                for (int i = 0; i < example.size(); i++) {
                    int side = tableOf(example, i);
                    if (side >= 0) {
                        rows[side].push(rows[side].positionOf(example.key(i)), columns[side], value);
                    }
                }
                rows[COUNTS].push(rows[COUNTS].positionOf(example.key(idOf(example, ITEMS))), columns[COUNTS], value);
                rows[TOTAL].push(0, columns[TOTAL], value);
            }
        }
    }
}
