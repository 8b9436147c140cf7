package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.List;

/** Logistic and linear regression. */
public record LinearFormula(@Override List<ParameterTable> tables, Loss kind, boolean scaled)
        implements ExampleFormula {
    @Override
    public int scores() {
        return 1;
    }

    @Override
    public void score(SparseExample example, Rows[] rows, int first, double[] scores) {
        scores[0] = ExampleFormula.margin(example, rows, first, 0);
    }

    @Override
    public double prediction(double[] scores) {
        return kind.prediction(scores[0]);
    }

    @Override
    public double loss(double[] scores, float label) {
        return kind.of(scores[0], label);
    }

    @Override
    public void learn(SparseExample example, Rows[] rows, int first, double[] scores, float labelSize) {
        ExampleFormula.push(example, rows, first, 0, kind.slope(scores[0], example.label(), example.weight()));
        if (scaled) {
            Scaled.pushSizes(example, kind.unit(labelSize), rows, first, tables);
        }
    }
}
