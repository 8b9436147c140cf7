package dev.flinkps.ml.internal.formulas;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.List;

/** Softmax regression. A row has a weight for each class, and the scores are the logarithms of their probabilities. */
public record SoftmaxFormula(@Override List<ParameterTable> tables, boolean scaled)
        implements Formula, Formula.TwoSteps {
    @Override
    public Pass open() {
        return this;
    }

    public int classes() {
        return tables.get(0).width();
    }

    @Override
    public double[][] score(ColumnBatch batch, Rows[] rows) {
        double[][] scores = Weights.newScores(batch, classes());
        for (int column = 0; column < classes(); column++) {
            Weights.setMargins(batch, rows, column, scores);
        }
        for (double[] margins : scores) {
            normalize(margins, 0, margins.length);
        }
        return scores;
    }

    /** Turns the margins in a range into the logarithms of their probabilities. */
    static void normalize(double[] margins, int from, int to) {
        double largest = margins[largestIn(margins, from, to)];
        double sum = 0;
        for (int column = from; column < to; column++) {
            sum += StrictMath.exp(margins[column] - largest);
        }
        double normalizer = largest + StrictMath.log(sum);
        for (int column = from; column < to; column++) {
            margins[column] -= normalizer;
        }
    }

    static int largestIn(double[] scores, int from, int to) {
        int best = from;
        for (int column = from + 1; column < to; column++) {
            best = scores[column] > scores[best] ? column : best;
        }
        return best;
    }

    static int checkedClass(float label, int classes) {
        if (label != Math.rint(label) || label < 0 || label >= classes) {
            throw new BadInputException("A label is " + label + ", but the classes are 0 to " + (classes - 1) + ".");
        }
        return (int) label;
    }

    @Override
    public double prediction(double[] scores) {
        return largestIn(scores, 0, scores.length);
    }

    @Override
    public double loss(double[] scores, float label) {
        return -scores[checkedClass(label, scores.length)];
    }

    @Override
    public void push(ColumnBatch batch, Rows[] rows, double[][] scores, float labelSize) {
        float[] terms = new float[ColumnBatch.TERMS * batch.rows()];
        for (int column = 0; column < classes(); column++) {

            for (int row = 0; row < scores.length; row++) {

                if (batch.isLearned(row)) {
                    double error = StrictMath.exp(scores[row][column]) - (column == (int) batch.label(row) ? 1 : 0);
                    float slope = (float) (batch.weight(row) * error);
                    ColumnBatch.setTerms(terms, row, slope, 1, 0, 0);
                    pushTo(rows[1], 0, column, 1, slope, 1);
                }
            }
            float[] sums = batch.sumByCell(terms);
            for (int cell = 0, at = 0; cell < batch.cells(); cell++, at += ColumnBatch.TERMS) {
                for (int feature = batch.start(cell); sums[at + 1] > 0 && feature < batch.start(cell + 1); feature++) {
                    pushTo(rows[0], feature, column, batch.value(feature), sums[at], sums[at + 1]);
                }
            }
        }
    }

    private void pushTo(Rows rows, int position, int column, float value, float slope, float count) {
        rows.push(position, column, slope * value);
        if (scaled && column == 0) {
            Scaled.pushSizes(rows, position, classes(), count, value, 1);
        }
    }
}
