package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.List;

/** Logistic regression that pushes what {@link Damped} needs. */
public record DampedLogistic(@Override List<ParameterTable> tables, boolean scaled)
        implements ExampleFormula, MarginFormula {
    private static final int SIZES_COLUMN = 1 + Damped.STATISTICS;

    /**
     * A bound on the curvature of an example's loss along one of its parameters, for a derivative of 1.
     *
     * <p>The loss itself has p(1 − p). Half the error's size is the same on average, but does not vanish where the model is sure and
     * wrong, which is where steps are largest. All of the example's rows step at once, so each answers for that many times its own
     * step. Unlike a sum of values, their number does not depend on a feature's scale.
     */
    static float curvature(SparseExample example, float error) {
        return example.weight() * Math.abs(error) / 2 * (example.size() + 1);
    }

    @Override
    public void learn(SparseExample example, Rows[] rows, int first, double[] scores, float labelSize) {
        float error = Loss.LOGISTIC.slope(scores[0], example.label(), 1);
        float slope = example.weight() * error;
        float square = slope * error;
        float curvature = curvature(example, error);
        Rows weights = rows[0];
        rows[1].push(0, 0, slope, square, curvature);
        float[] cells = new float[SIZES_COLUMN];
        // Most values are 1, so features come in long runs that get the same push.
        for (int from = 0, to; from < example.size(); from = to) {
            float value = example.value(from);
            to = from + 1;
            while (to < example.size() && example.value(to) == value) {
                to++;
            }
            cells[0] = slope * value;
            cells[1] = square * (value * value);
            cells[2] = curvature * (value * value);
            weights.pushToEach(first + from, to - from, cells);
        }
        if (scaled) {
            Scaled.pushSizes(example, 1, rows, first, SIZES_COLUMN, SIZES_COLUMN);
        }
    }
}
