package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.worker.Rows;

/** The steps that all models with a weight for each feature share. */
public final class Weights {
    private Weights() {}

    /** For each cell, its features times their weights in this column. */
    private static double[] ofCells(ColumnBatch batch, Rows weights, int column) {
        double[] sums = new double[batch.cells()];
        for (int cell = 0, feature = 0; cell < sums.length; cell++) {
            double sum = 0;
            for (int end = batch.start(cell + 1); feature < end; feature++) {
                sum += (double) weights.value(feature, column) * batch.value(feature);
            }
            sums[cell] = sum;
        }
        return sums;
    }

    /** Sets one of each row's scores to the bias plus the features times their weights, all from the column of that number. */
    static double[][] setMargins(ColumnBatch batch, Rows[] rows, int column, double[][] scores) {
        double[] sums = batch.sumByRow(ofCells(batch, rows[0], column));
        double bias = rows[1].value(0, column);
        for (int row = 0; row < scores.length; row++) {
            scores[row][column] = bias + sums[row];
        }
        return scores;
    }

    static double[][] newScores(ColumnBatch batch, int each) {
        double[][] scores = new double[batch.rows()][];
        for (int row = 0; row < scores.length; row++) {
            scores[row] = new double[each];
        }
        return scores;
    }

    /** Pushes the value to each feature, once for each example with it that is learned. */
    public static void pushToLearned(ColumnBatch batch, Rows weights, int column, float value) {
        float[] terms = new float[ColumnBatch.TERMS * batch.rows()];
        for (int row = 0; row < batch.rows(); row++) {
            if (batch.isLearned(row)) {
                ColumnBatch.setTerms(terms, row, 1, 0, 0, 0);
            }
        }
        float[] sums = batch.sumByCell(terms);
        for (int cell = 0; cell < batch.cells(); cell++) {
            float count = sums[ColumnBatch.TERMS * cell];
            for (int feature = batch.start(cell); count > 0 && feature < batch.start(cell + 1); feature++) {
                weights.push(feature, column, count * value);
            }
        }
    }
}
