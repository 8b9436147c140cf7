package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.Rows;
import java.util.List;

/**
 * PA-I, with each feature measured in its own root mean square, which is a row's second column.
 *
 * <p>Each example's step would alone remove its loss, so their sum would overshoot. A weight takes the mean of the steps that
 * it has in a round.
 */
public record PassiveAggressive(@Override List<ParameterTable> tables, double largestStep)
        implements Formula, Formula.TwoSteps {
    public static final int WIDTH = 2;
    private static final int SIZE = 1;

    // The columns of a push, after the step.
    private static final int STEPS = 1;
    private static final int COUNT = 2;
    public static final int SQUARES = 3;

    @Override
    public double prediction(double[] scores) {
        return scores[0] > 0 ? 1 : 0;
    }

    @Override
    public double loss(double[] scores, float label) {
        return Math.max(0, 1 + (label > 0 ? -scores[0] : scores[0]));
    }

    private static double sizeOf(Rows weights, int position, float value) {
        float known = weights.value(position, SIZE);
        return known > 0 ? known : value == 0 ? 1 : Math.abs(value);
    }

    @Override
    public Pass open() {
        return this;
    }

    @Override
    public double[][] score(ColumnBatch batch, Rows[] rows) {
        return Weights.setMargins(batch, rows, 0, Weights.newScores(batch, 1));
    }

    @Override
    public void push(ColumnBatch batch, Rows[] rows, double[][] scores, float labelSize) {
        double[] squares = new double[batch.cells()];
        for (int cell = 0; cell < squares.length; cell++) {
            for (int feature = batch.start(cell); feature < batch.start(cell + 1); feature++) {
                double relative = batch.value(feature) / sizeOf(rows[0], feature, batch.value(feature));
                squares[cell] += relative * relative;
            }
        }
        double[] norms = batch.sumByRow(squares);
        float[] terms = new float[ColumnBatch.TERMS * batch.rows()];
        for (int row = 0; row < scores.length; row++) {

            if (batch.isLearned(row)) {
                double needed = loss(scores[row], batch.label(row)) / (1 + norms[row]);
                float step =
                        (float) Math.min(largestStep * batch.weight(row), needed) * (batch.label(row) > 0 ? 1 : -1);
                ColumnBatch.setTerms(terms, row, step, step == 0 ? 0 : 1, 1, 0);
                pushTo(rows[1], 0, 1, step, step == 0 ? 0 : 1, 1);
            }
        }
        float[] sums = batch.sumByCell(terms);
        for (int cell = 0, at = 0; cell < squares.length; cell++, at += ColumnBatch.TERMS) {
            for (int feature = batch.start(cell); sums[at + COUNT] > 0 && feature < batch.start(cell + 1); feature++) {
                pushTo(rows[0], feature, batch.value(feature), sums[at], sums[at + STEPS], sums[at + COUNT]);
            }
        }
    }

    private static void pushTo(Rows rows, int position, float value, double sum, float steps, float count) {
        rows.push(position, 0, (float) (sum * value / sizeOf(rows, position, value)));
        rows.push(position, STEPS, steps, count, count * (value * value));
    }

    /** Its slot counts the feature's examples. */
    public record MeanStep(double l1, double l2) implements UpdateFunction {
        @Override
        public void update(StoredRow row) {
            double before = row.value(SIZE);
            double count = (double) row.slot(0) + row.pushed(COUNT);
            double size = Math.sqrt((before * before * row.slot(0) + row.pushed(SQUARES)) / count);
            double weight = row.value(0) * before + row.pushed(0) / Math.max(1, row.pushed(STEPS));
            double shrunk = Math.copySign(Math.max(0, Math.abs(weight) - l1), weight) / (1 + l2);
            row.setValue(0, size == 0 ? 0 : (float) (shrunk / size));
            row.setValue(SIZE, (float) size);
            row.setSlot(0, (float) count);
        }

        @Override
        public int slots(int width) {
            return 1;
        }

        @Override
        public int extraColumns() {
            return 2;
        }

        @Override
        public String name() {
            return "passive-aggressive";
        }
    }
}
