package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.List;

/** A {@link FactorizationMachine} that pushes what {@link Damped} needs. */
public record DampedFactors(@Override List<ParameterTable> tables, double l2) implements LogisticFormula {
    @Override
    public int scores() {
        return tables.get(0).width();
    }

    @Override
    public void score(SparseExample example, Rows[] rows, int first, double[] scores) {
        FactorizationMachine.fillScores(example, rows, first, scores);
    }

    @Override
    public void learn(SparseExample example, Rows[] rows, int first, double[] scores, float labelSize) {
        int width = scores.length;
        float weight = example.weight();
        float error = Loss.LOGISTIC.slope(scores[0], example.label(), 1);
        float curvature = DampedLogistic.curvature(example, error);
        float[] row = new float[width];
        float[] push = new float[width + 2 * Damped.STATISTICS];
        rows[1].push(0, 0, weight * error, weight * error * error, curvature);
        for (int i = 0; i < example.size(); i++) {
            float value = example.value(i);
            float squared = value * value;
            rows[0].read(first + i, row);
            double squares = 0;
            double others = 0;
            for (int factor = 1; factor < width; factor++) {
                double term = (double) row[factor] * value;
                double other = scores[factor] - term;
                double gradient = value * (error * other + l2 * term);
                push[factor] = (float) (weight * gradient);
                squares += gradient * gradient;
                others += other * other;
            }
            push[0] = weight * error * value;
            push[width] = weight * error * error * squared;
            push[width + 1] = curvature * squared;
            push[width + 2] = (float) (weight * squares / (width - 1));
            // Twice the penalty's curvature, so that the usual damping of a half never takes a factor past zero.
            push[width + 3] = (float) (squared * (curvature * others + 2 * weight * l2));
            rows[0].push(first + i, push);
        }
        Scaled.pushSizes(example, 1, rows, first, push.length, 1 + Damped.STATISTICS);
    }
}
