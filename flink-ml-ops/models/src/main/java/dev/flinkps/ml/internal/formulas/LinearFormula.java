package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.LabelOffset;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.List;

/**
 * Logistic and linear regression. The bias of a damped linear one starts at the labels' mean, through {@link LabelOffset}, and it steps in their
 * deviation. So a constant that is added to all labels changes only the bias.
 *
 * @param damped whether it pushes what {@link Damped} needs
 */
public record LinearFormula(
        @Override List<ParameterTable> tables, @Override Loss kind, boolean damped, boolean scaled)
        implements MarginFormula, Formula.TwoSteps {
    @Override
    public Pass open() {
        return this;
    }

    public boolean hasLabelOffset() {
        return damped && kind == Loss.SQUARED;
    }

    @Override
    public double[][] score(ColumnBatch batch, Rows[] rows) {
        return Weights.setMargins(batch, rows, 0, Weights.newScores(batch, 1));
    }

    @Override
    public void push(ColumnBatch batch, Rows[] rows, double[][] scores, float labelSize) {
        float unit = kind.unit(labelSize);
        float errorUnit = scaled && unit > 0 ? unit : 1;
        boolean startsBias = hasLabelOffset() && LabelOffset.isMissing(rows[1]);
        float[] terms = new float[ColumnBatch.TERMS * batch.rows()];
        for (int row = 0; row < scores.length; row++) {

            if (batch.isLearned(row)) {
                float error = kind.slope(scores[row][0], batch.label(row), 1);
                float slope = batch.weight(row) * error;
                float square = batch.weight(row) * (error / errorUnit) * (error / errorUnit);
                float curvature = damped ? kind.curvature(error, batch.weight(row), batch.sizeOf(row)) : 0;
                ColumnBatch.setTerms(terms, row, slope, square, curvature, 1);
                if (startsBias) {
                    LabelOffset.pushStart(batch.example(row), rows[1]);
                } else if (damped) {
                    rows[1].push(0, 0, slope, square, curvature);
                } else {
                    rows[1].push(0, 0, slope);
                }
                if (scaled) {
                    Scaled.pushSizes(rows[1], 0, sizesColumn(), 1, 1, unit);
                }
            }
        }
        pushCells(batch, rows[0], batch.sumByCell(terms), unit);
    }

    private int sizesColumn() {
        return damped ? 1 + Damped.STATISTICS : 1;
    }

    /** The sums are those of the slopes, their squares and the curvatures, and the count. */
    private void pushCells(ColumnBatch batch, Rows weights, float[] sums, float unit) {
        float[] pushed = new float[sizesColumn()];
        for (int cell = 0, at = 0; cell < batch.cells(); cell++, at += ColumnBatch.TERMS) {
            int end = batch.start(cell + 1);
            // Most values are 1, so the features of a long cell come in runs that get the same push.
            for (int from = batch.start(cell), to; sums[at + 3] > 0 && from < end; from = to) {
                float value = batch.value(from);
                to = from + 1;
                while (to < end && batch.value(to) == value) {
                    to++;
                }
                pushed[0] = sums[at] * value;
                if (damped) {
                    pushed[1] = sums[at + 1] * (value * value);
                    pushed[2] = sums[at + 2] * (value * value);
                }
                weights.pushToEach(from, to - from, pushed);
                for (int feature = from; scaled && feature < to; feature++) {
                    Scaled.pushSizes(weights, feature, pushed.length, sums[at + 3], value, unit);
                }
            }
        }
    }
}
