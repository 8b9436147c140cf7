package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.List;

/** Logistic and linear regression. */
public record LinearFormula(
        @Override List<ParameterTable> tables, @Override Loss kind, boolean scaled)
        implements ExampleFormula, MarginFormula {
    @Override
    public void learn(SparseExample example, Rows[] rows, int first, double[] scores, float labelSize) {
        ExampleFormula.push(example, rows, first, 0, kind.slope(scores[0], example.label(), example.weight()));
        if (scaled) {
            Scaled.pushSizes(example, kind.unit(labelSize), rows, first, tables);
        }
    }
}
