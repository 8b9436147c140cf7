package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.Chunk;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.BitSet;
import java.util.List;

/**
 * A row is a weight and then the factors. The scores are the margin, and each factor's sum over the example.
 *
 * @param l2 each example's loss gains half this times the squares of its factors times their features
 * @param damped whether it pushes what {@link Damped} needs
 */
public record FactorizationMachine(@Override List<ParameterTable> tables, double l2, boolean damped)
        implements MarginFormula {
    private static final int CHUNK_ROWS = 2048;

    @Override
    public Pass open() {
        return new Factors(new CellFactors.Rules(1, tables.get(0).width() - 1, true, l2, damped, true));
    }

    private static final class Factors implements TwoSteps {
        private final boolean damped;
        private final CellFactors factors;
        private final Chunk chunk = new Chunk(0, field -> -1);
        private final float[] sum;

        Factors(CellFactors.Rules rules) {
            damped = rules.damped();
            factors = new CellFactors(rules, new BitSet());
            sum = new float[rules.rank()];
        }

        @Override
        public double[][] score(ColumnBatch batch, Rows[] rows) {
            double[][] scores = Weights.newScores(batch, 1 + sum.length);
            for (int from = 0; from < scores.length; from += CHUNK_ROWS) {
                chunk.fill(batch, from, Math.min(CHUNK_ROWS, scores.length - from));
                factors.load(chunk, rows[0]);
                for (int row = 0; row < chunk.rows(); row++) {
                    double[] own = scores[from + row];
                    own[0] = rows[1].value(0, 0) + factors.weighted(chunk, row, 0) + factors.pairs(chunk, row, sum);
                    for (int c = 0; c < sum.length; c++) {
                        own[1 + c] = sum[c];
                    }
                }
            }
            return scores;
        }

        @Override
        public void push(ColumnBatch batch, Rows[] rows, double[][] scores, float labelSize) {
            for (int from = 0; from < scores.length; from += CHUNK_ROWS) {
                chunk.fill(batch, from, Math.min(CHUNK_ROWS, scores.length - from));
                factors.clearRows(chunk);
                for (int row = 0; row < chunk.rows(); row++) {
                    if (batch.isLearned(from + row)) {
                        noteRow(row, rows[1], scores[from + row]);
                    }
                }
                factors.push(chunk, rows[0], null);
            }
        }

        private void noteRow(int row, Rows bias, double[] scores) {
            float weight = chunk.batch().weight(chunk.firstRow() + row);
            float error = Loss.LOGISTIC.slope(scores[0], chunk.batch().label(chunk.firstRow() + row), 1);
            float slope = weight * error;
            float curvature =
                    Loss.LOGISTIC.curvature(error, weight, chunk.batch().sizeOf(chunk.firstRow() + row));
            for (int c = 0; c < sum.length; c++) {
                sum[c] = (float) scores[1 + c];
            }
            // All of a feature's factors step at once, so their curvatures add up.
            factors.noteRow(row, slope, weight, curvature * sum.length, sum);
            factors.noteMargin(row, 0, slope, weight, curvature);
            if (damped) {
                bias.push(0, 0, slope, slope * error, curvature);
            } else {
                bias.push(0, 0, slope);
            }
            Scaled.pushSizes(bias, 0, damped ? 1 + Damped.STATISTICS : 1, 1, 1, 1);
        }
    }
}
