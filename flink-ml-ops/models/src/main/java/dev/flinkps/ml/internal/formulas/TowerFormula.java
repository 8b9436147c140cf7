package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongLinkedOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Two towers. Each adds up the embeddings of its side's features and scales the sum to a length of 1. The scores are the cosine of the
 * two, and the loss. The tables are the embeddings of each side, how often each item was learned, and how many pairs were in all.
 * With a history, one more has the logarithm of each place's weight.
 *
 * @param sides the user's fields and the item's. The first of each is the id, unless it is a history
 * @param sharing a field that shares embeddings has them in the table of its owner's side
 */
public record TowerFormula(
        List<ParameterTable> tables, List<Fields> sides, List<RecordFormat.Sharing> sharing, double l2)
        implements Formula {
    public static final int USERS = 0;
    public static final int ITEMS = 1;
    public static final int COUNTS = 2;
    static final int TOTAL = 3;
    static final int PLACES = 4;

    /** The key of a place is its history's field above these bits, and its age in them. */
    private static final int AGE_BITS = 16;

    /** Hears a feature of the batch. */
    interface FeatureVisitor {
        /** The place is the key of an element's place in its history, and otherwise -1. */
        void visit(int feature, int table, long place);
    }

    public int rank() {
        return tables.get(USERS).width();
    }

    @Override
    public int tableOf(SparseExample example, int feature) {
        int field = example.field(feature);
        RecordFormat.Sharing shared = sharingOf(field);
        return sideOf(field) < 0 ? -1 : sideOf(shared == null ? field : shared.owner());
    }

    private RecordFormat.@Nullable Sharing sharingOf(int field) {
        for (int at = 0; at < sharing.size(); at++) {
            if (sharing.get(at).field() == field) {
                return sharing.get(at);
            }
        }
        return null;
    }

    public boolean isHistory(int field) {
        RecordFormat.Sharing shared = sharingOf(field);
        return shared != null && shared.length() > 0;
    }

    /** The same example, whose item has become the newest element of each history, except those of some fields. */
    SparseExample afterInteraction(SparseExample example, IntPredicate staying) {
        FlatRow row = example.flat();
        LongArrayList keys = new LongArrayList(row.keys());
        FloatArrayList values = new FloatArrayList(row.values());
        IntArrayList fields = new IntArrayList(row.fields());
        for (int i = 0; i < example.size(); i++) {
            for (RecordFormat.Sharing shared : sharing) {
                if (shared.length() > 0 && shared.owner() == example.field(i) && !staying.test(shared.field())) {
                    keys.add(example.key(i));
                    values.add(1f);
                    fields.add(shared.field());
                }
            }
        }
        return new SparseExample(example.label(), keys.toLongArray(), values.toFloatArray(), fields.toIntArray())
                .withId(example.id());
    }

    /** Whether users have no id, and are known by a history alone. */
    public boolean usersAreHistories() {
        return sharing.stream()
                .anyMatch(shared -> shared.length() > 0 && sides.get(USERS).placeOf(shared.field()) == 0);
    }

    public boolean hasHistory() {
        return tables.size() > PLACES;
    }

    private int sideOf(int field) {
        return sides.get(USERS).placeOf(field) >= 0 ? USERS : sides.get(ITEMS).placeOf(field) >= 0 ? ITEMS : -1;
    }

    /** The batch's number of the feature that is a side's id in this row, or -1. */
    public int idOf(ColumnBatch batch, int row, int side) {
        for (int place = batch.rowStart(row); place < batch.rowStart(row + 1); place++) {
            int field = batch.field(batch.cellAt(place));
            if (sides.get(side).placeOf(field) == 0 && !isHistory(field)) {
                return batch.start(batch.cellAt(place));
            }
        }
        return -1;
    }

    /** Visits each feature that a row has on one side. */
    void forEachFeature(ColumnBatch batch, int row, int side, FeatureVisitor visitor) {
        for (int place = batch.rowStart(row); place < batch.rowStart(row + 1); place++) {
            int cell = batch.cellAt(place);
            int field = batch.field(cell);
            if (sideOf(field) == side) {
                RecordFormat.Sharing shared = sharingOf(field);
                int table = shared == null ? side : sideOf(shared.owner());
                int length = shared == null ? 0 : shared.length();
                int end = batch.start(cell + 1);
                for (int feature = Math.max(batch.start(cell), length > 0 ? end - length : 0);
                        feature < end;
                        feature++) {
                    visitor.visit(feature, table, length > 0 ? (long) field << AGE_BITS | (end - 1 - feature) : -1);
                }
            }
        }
    }

    /** What a feature's embedding is multiplied by. Until places have learned otherwise, newer elements weigh more. */
    float valueOf(ColumnBatch batch, int feature, long place, Rows[] rows) {
        return place < 0
                ? EmbeddingFormula.squashed(batch.value(feature))
                : (float) (StrictMath.exp(rows[PLACES].value(rows[PLACES].positionOf(place), 0))
                        / Math.sqrt(1.0 + (double) (place & ((1 << AGE_BITS) - 1))));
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
        LongSet places = new LongLinkedOpenHashSet();
        FeatureVisitor adds = (feature, table, place) -> {
            keys[table].add(batch.key(feature));
            if (place >= 0) {
                places.add(place);
            }
        };
        for (int row = 0; row < batch.rows(); row++) {
            forEachFeature(batch, row, USERS, adds);
            forEachFeature(batch, row, ITEMS, adds);
            int item = idOf(batch, row, ITEMS);
            if (item >= 0) {
                keys[COUNTS].add(batch.key(item));
            }
        }
        for (int table = 0; table < keys.length; table++) {
            request.pull(tables.get(table), keys[table].toLongArray());
        }
        request.pull(tables.get(TOTAL), 0);
        if (hasHistory()) {
            request.pull(tables.get(PLACES), places.toLongArray());
        }
    }

    /** The sum of a side's embeddings, without the feature {@code leftOut}. */
    float[] sumOf(ColumnBatch batch, int row, int side, int leftOut, Rows[] rows) {
        float[] sum = new float[rank()];
        float[] embedding = new float[sum.length];
        forEachFeature(batch, row, side, (feature, table, place) -> {
            if (feature != leftOut) {
                rows[table].read(rows[table].positionOf(batch.key(feature)), embedding);
                Vectors.add(sum, valueOf(batch, feature, place, rows), embedding);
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
                    forEachFeature(batch, row, side, (feature, table, place) -> {
                        rows[table].push(rows[table].positionOf(batch.key(feature)), columns[table], value);
                        if (place >= 0) {
                            rows[PLACES].push(rows[PLACES].positionOf(place), columns[PLACES], value);
                        }
                    });
                }
                rows[COUNTS].push(rows[COUNTS].positionOf(batch.key(idOf(batch, row, ITEMS))), columns[COUNTS], value);
                rows[TOTAL].push(0, columns[TOTAL], value);
            }
        }
    }
}
