package dev.flinkps.ml.internal.formulas;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Merge;
import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import java.util.List;

/**
 * The mean rating, plus their deviation times the sum of two biases and a dot product, cut to the range of the ratings. So
 * ratings may have any scale. A user's or an item's row is a bias and then the factors.
 *
 * @param l2 each rating's loss gains half this times the squares of its two rows
 */
public record MatrixFactorization(@Override List<ParameterTable> tables, double l2)
        implements Formula, Formula.TwoSteps {
    /** The mean and the deviation. */
    public static final ParameterTable MOMENTS =
            ParameterTable.sparse("moments", 2).updatedBy(new RunningMoments());

    /** The highest rating, and the negative of the lowest. */
    public static final ParameterTable RANGE = ParameterTable.sparse("range", 2).updatedBy(new Highest());

    /** The places among the scores: before and after the cut. */
    private static final int UNCUT = 0;

    private static final int CUT = 1;

    /** In the ratings' span. Further from zero, a float that sums their squares loses their deviation. */
    private static final float LARGEST_OFFSET = 20;

    @Override
    public Pass open() {
        return this;
    }

    /** A user and an item are told apart by their order, and pairs hardly come again, so each row has a position of its own. */
    @Override
    public void request(ColumnBatch batch, Request request) {
        long[][] keys = new long[2][batch.rows()];
        for (int row = 0; row < batch.rows(); row++) {
            SparseExample pair = batch.example(row);
            if (pair.size() != 2) {
                throw new BadInputException(
                        "A rating has two keys, a user and an item, but an example has " + pair.size() + ".");
            }
            keys[0][row] = pair.key(0);
            keys[1][row] = pair.key(1);
        }
        request.pull(tables.get(0), keys[0]);
        request.pull(tables.get(1), keys[1]);
        request.pull(MOMENTS, 0);
        request.pull(RANGE, 0);
    }

    @Override
    public double[][] score(ColumnBatch batch, Rows[] rows) {
        double[][] scores = Weights.newScores(batch, 2);
        for (int row = 0; row < scores.length; row++) {
            score(rows, row, scores[row]);
        }
        return scores;
    }

    private void score(Rows[] rows, int at, double[] scores) {
        double sum = (double) rows[0].value(at, 0) + rows[1].value(at, 0);
        for (int factor = 1; factor < tables.get(0).width(); factor++) {
            sum += (double) rows[0].value(at, factor) * rows[1].value(at, factor);
        }
        scores[UNCUT] = rows[2].value(0, 0) + rows[2].value(0, 1) * sum;
        scores[CUT] = Math.max(0.0 - rows[3].value(0, 1), Math.min(rows[3].value(0, 0), scores[UNCUT]));
    }

    @Override
    public int tableOf(SparseExample rating, int feature) {
        return feature;
    }

    @Override
    public double prediction(double[] scores) {
        return scores[CUT];
    }

    @Override
    public double loss(double[] scores, float label) {
        return Loss.SQUARED.of(scores[CUT], label);
    }

    @Override
    public void push(ColumnBatch batch, Rows[] rows, double[][] scores, float labelSize) {
        for (int row = 0; row < scores.length; row++) {
            if (batch.isLearned(row)) {
                push(batch.example(row), rows, row, scores[row]);
            }
        }
    }

    private void push(SparseExample rating, Rows[] rows, int at, double[] scores) {
        float label = rating.label();
        float deviation = rows[2].value(0, 1);
        float span = rows[3].value(0, 0) + rows[3].value(0, 1);
        // Until ratings have differed, their deviation is only rounding, and an error in that unit would stall its rows
        // for good.
        double error = deviation == 0 || span == 0 ? 0 : (scores[UNCUT] - label) / deviation;

        for (int side = 0; side < 2; side++) {
            for (int column = 0; column < tables.get(0).width(); column++) {
                double gradient = error * (column == 0 ? 1 : rows[1 - side].value(at, column))
                        + l2 * rows[side].value(at, column);
                rows[side].push(at, column, (float) (rating.weight() * gradient));
            }
        }
        float mean = rows[2].value(0, 0);
        boolean centred = span > 0 && Math.abs(mean) > LARGEST_OFFSET * span;
        float term = centred ? label - mean : label;
        rows[2].push(0, 0, rating.weight() * term);
        rows[2].push(0, 1, rating.weight() * term * term);
        rows[2].push(0, 2, centred ? -rating.weight() : rating.weight());
        rows[3].push(0, 0, label);
        rows[3].push(0, 1, -label);
    }

    @Override
    public void signal(ColumnBatch batch, Rows[] rows, int order, float value) {
        for (int table = 0; table < rows.length; table++) {
            int column = Revertible.column(tables.get(table), order);
            for (int row = 0; row < batch.rows(); row++) {
                if (batch.isLearned(row)) {
                    rows[table].push(table < 2 ? row : 0, column, value);
                }
            }
        }
    }

    /**
     * Takes sums of ratings, of their squares and of their weights. Its slot is the weight so far. Either weight is negative where the
     * ratings were counted from their mean.
     */
    private record RunningMoments() implements UpdateFunction {
        @Override
        public void update(StoredRow row) {
            if (row.pushed(2) < 0) {
                addCentred(row);
                return;
            }
            double earlier = Math.abs(row.slot(0));
            double all = earlier + row.pushed(2);
            double mean = (earlier * row.value(0) + row.pushed(0)) / all;
            double squares = (earlier * ((double) row.value(0) * row.value(0) + (double) row.value(1) * row.value(1))
                            + row.pushed(1))
                    / all;
            row.setValue(0, (float) mean);
            row.setValue(1, (float) Math.sqrt(Math.max(0, squares - mean * mean)));
            row.setSlot(0, (float) all);
        }

        private static void addCentred(StoredRow row) {
            double earlier = Math.abs(row.slot(0));
            double count = -row.pushed(2);
            double all = earlier + count;
            // A deviation that plain squares gave is only rounding.
            double before = row.slot(0) < 0 ? (double) row.value(1) * row.value(1) : row.pushed(1) / count;
            row.setValue(0, (float) (row.value(0) + row.pushed(0) / all));
            row.setValue(1, (float) Math.sqrt((earlier * before + row.pushed(1)) / all));
            row.setSlot(0, (float) -all);
        }

        @Override
        public int slots(int width) {
            return 1;
        }

        @Override
        public int extraColumns() {
            return 1;
        }

        @Override
        public String name() {
            return "moments";
        }
    }

    /** Its slot says whether there has been a push. */
    private record Highest() implements UpdateFunction {
        @Override
        public void update(StoredRow row) {
            for (int c = 0; c < row.width(); c++) {
                row.setValue(c, row.slot(0) == 0 ? row.pushed(c) : Math.max(row.value(c), row.pushed(c)));
            }
            row.setSlot(0, 1);
        }

        @Override
        public int slots(int width) {
            return 1;
        }

        @Override
        public Merge merge() {
            return Merge.MAX;
        }

        @Override
        public String name() {
            return "highest";
        }
    }
}
