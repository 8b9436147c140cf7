package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.LabelOffset;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.List;

/**
 * Least squares that pushes what {@link Damped} needs. Its bias starts at the labels' mean, through {@link LabelOffset}, and it steps in
 * their deviation. So a constant that is added to all labels changes only the bias.
 */
public record DampedLinear(@Override List<ParameterTable> tables, boolean scaled)
        implements ExampleFormula, MarginFormula {
    private static final int SIZES_COLUMN = 1 + Damped.STATISTICS;

    /** As {@link DampedLogistic#curvature}. It is doubled, so that the usual damping of a half never steps past the labels. */
    static float curvature(SparseExample example) {
        return 2 * example.weight() * (example.size() + 1);
    }

    @Override
    public Loss kind() {
        return Loss.SQUARED;
    }

    @Override
    public void learn(SparseExample example, Rows[] rows, int first, double[] scores, float labelSize) {
        float slope = Loss.SQUARED.slope(scores[0], example.label(), example.weight());
        double error = (scores[0] - example.label()) / (scaled && labelSize > 0 ? labelSize : 1);
        float square = (float) (example.weight() * error * error);
        float curvature = curvature(example);
        if (LabelOffset.isMissing(rows[1])) {
            LabelOffset.pushStart(example, rows[1]);
        } else {
            rows[1].push(0, 0, slope, square, curvature);
        }
        for (int i = 0; i < example.size(); i++) {
            float value = example.value(i);
            rows[0].push(first + i, 0, slope * value, square * value * value, curvature * value * value);
        }
        if (scaled) {
            Scaled.pushSizes(example, labelSize, rows, first, SIZES_COLUMN, SIZES_COLUMN);
        }
    }
}
