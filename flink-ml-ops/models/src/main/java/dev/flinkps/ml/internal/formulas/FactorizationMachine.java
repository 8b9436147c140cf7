package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.Arrays;
import java.util.List;

/**
 * A row is a weight and then the factors. The scores are the margin, and each factor's sum over the example.
 *
 * @param l2 each example's loss gains half this times the squares of its factors times their features
 * @param damped whether it pushes what {@link Damped} needs
 */
public record FactorizationMachine(@Override List<ParameterTable> tables, double l2, boolean damped)
        implements ExampleFormula, MarginFormula {
    @Override
    public int scores() {
        return tables.get(0).width();
    }

    @Override
    public void score(SparseExample example, Rows[] rows, int first, double[] scores) {

        float[] row = new float[scores.length];
        Arrays.fill(scores, 0);
        double pairs = 0;
        for (int i = 0; i < example.size(); i++) {
            rows[0].read(first + i, row);
            for (int factor = 1; factor < scores.length; factor++) {
                double term = (double) row[factor] * example.value(i);
                pairs += term * scores[factor];
                scores[factor] += term;
            }
        }
        scores[0] = ExampleFormula.margin(example, rows, first, 0) + pairs;
    }

    @Override
    public void learn(SparseExample example, Rows[] rows, int first, double[] scores, float labelSize) {
        if (damped) {
            learnDamped(example, rows, first, scores);
            return;
        }
        float slope = Loss.LOGISTIC.slope(scores[0], example.label(), example.weight());
        ExampleFormula.push(example, rows, first, 0, slope);
        for (int i = 0; i < example.size(); i++) {
            for (int factor = 1; factor < scores.length; factor++) {
                double term = (double) rows[0].value(first + i, factor) * example.value(i);
                rows[0].push(first + i, factor, (float)
                        (example.value(i) * (slope * (scores[factor] - term) + example.weight() * l2 * term)));
            }
        }
        Scaled.pushSizes(example, 1, rows, first, tables);
    }

    private void learnDamped(SparseExample example, Rows[] rows, int first, double[] scores) {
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
