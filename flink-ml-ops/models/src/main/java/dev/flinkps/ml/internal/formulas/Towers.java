package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.publish.ModelView;
import dev.flinkps.worker.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Shows two towers or a matrix factorization as vectors, whose products rank the items for a user. The latter's start with an item's bias, and a 1 for a user. */
public record Towers(Formula formula, ModelView model) {
    public static final int USER = TowerFormula.USERS;
    public static final int ITEM = TowerFormula.ITEMS;

    public boolean areFactors() {
        return !(formula instanceof TowerFormula);
    }

    public int width() {
        return formula.tables().get(ITEM).width();
    }

    /** Whether users have no id, and so never come again. */
    public boolean usersAreHistories() {
        return formula instanceof TowerFormula towers && towers.usersAreHistories();
    }

    /** The key of the example's user or item. Empty if it has none. */
    public OptionalLong keyOf(SparseExample example, int side) {
        if (!(formula instanceof TowerFormula towers)) {
            return OptionalLong.of(example.key(side));
        }
        if (side == USER && towers.usersAreHistories()) {
            return OptionalLong.of(historyIn(example).reduce(0, (hash, key) -> Long.rotateLeft(hash, 23) * 31 + key));
        }
        for (int i = 0; i < example.size(); i++) {
            if (towers.sides().get(side).placeOf(example.field(i)) == 0) {
                return OptionalLong.of(example.key(i));
            }
        }
        return OptionalLong.empty();
    }

    /** The keys of the elements of the example's histories. */
    public LongStream historyIn(SparseExample example) {
        return formula instanceof TowerFormula towers
                ? IntStream.range(0, example.size())
                        .filter(i -> towers.isHistory(example.field(i)))
                        .mapToLong(example::key)
                : LongStream.empty();
    }

    /** The example with only the features of one side. */
    public SparseExample sideOf(SparseExample example, int side) {
        return formula instanceof TowerFormula towers
                ? exampleOf(example.flat()
                                .only(field -> towers.sides().get(side).placeOf(field) >= 0))
                        .withId(example.id())
                : example;
    }

    public static SparseExample exampleOf(FlatRow features) {
        return new SparseExample(Float.NaN, features.keys(), features.values(), features.fields());
    }

    /** The example's user as the interaction has left them. A history that is computed from events has that in it already. */
    public SparseExample userAfter(SparseExample interaction, IntPredicate isComputed) {
        return sideOf(
                formula instanceof TowerFormula towers ? towers.afterInteraction(interaction, isComputed) : interaction,
                USER);
    }

    public float[] vectorOf(SparseExample example, int side) {
        return vectorsOf(List.of(example), side)[0];
    }

    public float[][] vectorsOf(List<SparseExample> examples, int side) {
        float[][] vectors = new float[examples.size()][];
        if (formula instanceof TowerFormula towers) {
            ColumnBatch batch = ColumnBatch.of(examples);
            Rows[] rows = ViewedRows.of(towers, batch, model);
            Arrays.setAll(vectors, row -> towers.towerOf(batch, row, side, rows));
            return vectors;
        }
        for (int row = 0; row < vectors.length; row++) {
            vectors[row] = new float[width()];
            model.read(
                    formula.tables().get(side).name(),
                    new long[] {examples.get(row).key(side)},
                    width(),
                    vectors[row]);
            vectors[row][0] = side == USER ? 1 : vectors[row][0];
        }
        return vectors;
    }

    /** For two towers, how often training has met the item. */
    public float popularityOf(long item) {
        return areFactors()
                ? 0
                : model.value(formula.tables().get(TowerFormula.COUNTS).name(), item, 0);
    }

    public static boolean isZero(float[] vector) {
        return Vectors.dot(vector, vector) == 0;
    }
}
