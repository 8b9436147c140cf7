package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Learns two towers by a softmax over the batch's items. A popular item is in many batches, and so would be pushed away from users far
 * more often than a softmax over all items would do it. Each item therefore counts by its weight in the batch, divided by its count so far.
 */
final class TowerPass implements Formula.Pass {
    private static final float TEMPERATURE = 0.2f;

    /** A history tells more about the next item than an id does, so its softmax is sharper. */
    private static final float TEMPERATURE_WITH_HISTORY = 0.125f;

    /** How often a side with further features must do without its id, as it will for a new item or user. */
    private static final double WITHOUT_ID = 0.2;

    /** A user's id can learn their items by heart, and would leave their history nothing to learn. */
    private static final double WITH_HISTORY_ALONE = 0.9;

    /** The users whose slopes are in memory at a time. */
    private static final int CHUNK = 64;

    private final TowerFormula formula;
    private final float temperature;

    TowerPass(TowerFormula formula) {
        this.formula = formula;
        temperature = formula.hasHistory() ? TEMPERATURE_WITH_HISTORY : TEMPERATURE;
    }

    @Override
    public double[][] score(ColumnBatch batch, Rows[] rows) {
        double[][] scores = new double[batch.rows()][];
        Arrays.setAll(scores, at -> new double[] {
            Vectors.dot(
                    formula.towerOf(batch, at, TowerFormula.USERS, rows),
                    formula.towerOf(batch, at, TowerFormula.ITEMS, rows)),
            Double.NaN
        });
        return scores;
    }

    @Override
    public double[][] learn(ColumnBatch batch, Rows[] rows, SplittableRandom random) {
        double[][] scores = score(batch, rows);
        Softmax learned = new Softmax(batch, rows, random);
        Softmax heldOut = new Softmax(batch, rows, null);
        for (int at = 0; at < batch.rows(); at++) {
            if (formula.judges(batch, at)) {
                (batch.isLearned(at) ? learned : heldOut).add(at, scores[at]);
            }
        }
        learned.run();
        heldOut.run();
        return scores;
    }

    /** e^(cosine / temperature), to four digits. The library's function would take most of the time, or else differ between CPUs. */
    private void exponentiate(float[] cosines) {
        for (int i = 0; i < cosines.length; i++) {
            float x = cosines[i] * (1 / (16 * temperature));
            float root = 1 + x * (1 + x * (1f / 2 + x * (1f / 6 + x * (1f / 24 + x * (1f / 120 + x * (1f / 720))))));
            root *= root;
            root *= root;
            root *= root;
            cosines[i] = root * root;
        }
    }

    /** One side of one example. */
    private final class Tower {
        final ColumnBatch batch;
        final int row;
        final int side;
        final int leftOut;
        final float[] unit;
        final float length;
        final float[] byUnit = new float[formula.rank()];
        /** Of all the examples that it stands for. */
        float weight;

        Tower(ColumnBatch batch, int row, int side, Rows[] rows, @Nullable SplittableRandom random) {
            this.batch = batch;
            this.row = row;
            this.side = side;
            leftOut = random != null
                            && formula.hasMoreThanId(batch, row, side)
                            && random.nextDouble()
                                    < (side == TowerFormula.USERS && formula.hasHistory()
                                            ? WITH_HISTORY_ALONE
                                            : WITHOUT_ID)
                    ? formula.idOf(batch, row, side)
                    : -1;
            unit = formula.sumOf(batch, row, side, leftOut, rows);
            length = Vectors.normalize(unit);
        }

        long id() {
            return batch.key(formula.idOf(batch, row, side));
        }

        void push(Rows[] tables) {
            // Only the part across the vector turns it. One that is still zero is drawn straight to its partners.
            Vectors.add(byUnit, -Vectors.dot(byUnit, unit), unit);
            float[] pushed = new float[unit.length];
            formula.forEachFeature(batch, row, side, (feature, table, place) -> {
                Rows rows = tables[table];
                int position = rows.positionOf(batch.key(feature));
                if (feature == leftOut) {
                    // Which rows a model has must not depend on chance, or going back to an earlier epoch would leave
                    // more.
                    rows.push(position, 0, 0);
                    return;
                }
                float value = formula.valueOf(batch, feature, place, tables);
                rows.read(position, pushed);
                if (place >= 0) {
                    Rows places = tables[TowerFormula.PLACES];
                    places.push(
                            places.positionOf(place),
                            0,
                            value * Vectors.dot(byUnit, pushed) / (length == 0 ? 1 : length));
                }
                for (int c = 0; c < pushed.length; c++) {
                    pushed[c] = value
                            * (float) (byUnit[c] / (length == 0 ? 1 : length)
                                    + weight * formula.l2() * value * pushed[c]);
                }
                rows.push(position, pushed);
            });
        }
    }

    /** Examples that are each other's negatives. Without random numbers they are only judged. */
    private final class Softmax {
        private final ColumnBatch batch;
        private final Rows[] rows;
        private final @Nullable SplittableRandom random;
        private final List<Tower> users = new ArrayList<>();
        private final List<double[]> scores = new ArrayList<>();
        private final IntArrayList itemOfUser = new IntArrayList();
        private final List<Tower> items = new ArrayList<>();
        private final Long2IntOpenHashMap placeOfItem = new Long2IntOpenHashMap();

        Softmax(ColumnBatch batch, Rows[] rows, @Nullable SplittableRandom random) {
            this.batch = batch;
            this.rows = rows;
            this.random = random;
        }

        void add(int row, double[] itsScores) {
            SparseExample example = batch.example(row);
            int item = placeOfItem.computeIfAbsent(
                    batch.key(formula.idOf(batch, row, TowerFormula.ITEMS)), key -> items.size());
            if (item == items.size()) {
                items.add(new Tower(batch, row, TowerFormula.ITEMS, rows, random));
            }
            items.get(item).weight += example.weight();
            Tower user = new Tower(batch, row, TowerFormula.USERS, rows, random);
            user.weight = example.weight();
            users.add(user);
            scores.add(itsScores);
            itemOfUser.add(item);
        }

        void run() {
            Rows counts = rows[TowerFormula.COUNTS];
            float[][] byItem = items.stream().map(item -> item.unit).toArray(float[][]::new);
            float[][] byFactor = new float[formula.rank()][items.size()];
            float[] shares = new float[items.size()];
            for (int item = 0; item < shares.length; item++) {
                Tower tower = items.get(item);
                shares[item] = tower.weight / (tower.weight + counts.value(counts.positionOf(tower.id()), 0));
                for (int c = 0; c < byFactor.length; c++) {
                    byFactor[c][item] = tower.unit[c];
                }
            }
            Vectors vectors = new Vectors(Math.max(CHUNK, Math.max(formula.rank(), items.size())));
            float[][] slopes = {};
            for (int from = 0; from < users.size(); from += CHUNK) {
                List<Tower> chunk = users.subList(from, Math.min(users.size(), from + CHUNK));
                slopes = Vectors.zeroed(slopes, chunk.size(), items.size());
                for (int at = 0; at < chunk.size(); at++) {
                    vectors.addCombination(slopes[at], chunk.get(at).unit, byFactor, byFactor.length);
                    scores.get(from + at)[1] =
                            toSlopes(slopes[at], shares, itemOfUser.getInt(from + at), chunk.get(at).weight);
                }
                if (random != null) {
                    addGradients(chunk, slopes, byItem, vectors);
                }
            }
            if (random != null) {
                push();
            }
        }

        /** Turns a user's cosines into the slopes of the weighted loss by them, and returns the loss. */
        private double toSlopes(float[] cosines, float[] shares, int own, float weight) {
            exponentiate(cosines);
            float sum = Vectors.dot(cosines, shares);
            double loss = -Math.log(cosines[own] * shares[own] / sum);
            float scale = weight / (temperature * sum);
            for (int item = 0; item < cosines.length; item++) {
                cosines[item] *= shares[item] * scale;
            }
            cosines[own] -= weight / temperature;
            return loss;
        }

        private void addGradients(List<Tower> chunk, float[][] slopes, float[][] byItem, Vectors vectors) {
            float[][] byUser = chunk.stream().map(user -> user.unit).toArray(float[][]::new);
            for (int at = 0; at < byUser.length; at++) {
                vectors.addCombination(chunk.get(at).byUnit, slopes[at], byItem, byItem.length);
            }
            float[] column = new float[byUser.length];
            for (int item = 0; item < byItem.length; item++) {
                for (int at = 0; at < column.length; at++) {
                    column[at] = slopes[at][item];
                }
                vectors.addCombination(items.get(item).byUnit, column, byUser, byUser.length);
            }
        }

        private void push() {
            users.forEach(user -> user.push(rows));
            for (Tower item : items) {
                item.push(rows);
                rows[TowerFormula.COUNTS].push(rows[TowerFormula.COUNTS].positionOf(item.id()), 0, item.weight);
                rows[TowerFormula.TOTAL].push(0, 0, item.weight);
            }
        }
    }
}
