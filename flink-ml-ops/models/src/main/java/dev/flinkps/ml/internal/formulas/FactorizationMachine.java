package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.Arrays;
import java.util.List;

/**
 * A row is a weight and then the factors. The scores are the margin, and each factor's sum over the example.
 *
 * @param l2 each example's loss gains half this times the squares of its factors times their features
 */
public record FactorizationMachine(@Override List<ParameterTable> tables, double l2) implements LogisticFormula {
    @Override
    public int scores() {
        return tables.get(0).width();
    }

    @Override
    public void score(SparseExample example, Rows[] rows, int first, double[] scores) {
        fillScores(example, rows, first, scores);
    }

    static void fillScores(SparseExample example, Rows[] rows, int first, double[] scores) {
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
}
