package dev.flinkps.ml.internal.training;

import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.formulas.LinearFormula;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.JoinPlan;

/** Logistic and linear regression by join, with the gradients of {@link LinearFormula}. */
public record LinearJoin(
        LinearFormula formula,
        @Override int iterations,
        @Override boolean broadcastsAll) implements JoinPlan<SparseExample> {
    @Override
    public ParameterTable weights() {
        return formula.tables().get(0);
    }

    @Override
    public ParameterTable bias() {
        return formula.tables().get(1);
    }

    @Override
    public void split(SparseExample example, JoinPlan.Parts parts) {
        if (example.isLearned()) {
            parts.target(example.label(), example.weight());
            for (int i = 0; i < example.size(); i++) {
                parts.feature(example.key(i), example.value(i));
            }
        }
    }

    @Override
    public float slope(float label, float weight, double margin, MetricRecorder metrics) {
        metrics.record(FormulaWorker.LOSS, formula.kind().of(margin, label), 1);
        return formula.kind().slope(margin, label, weight);
    }

    @Override
    public void addExtras(float value, float labelSize, float[] push, int at) {
        float unit = formula.kind().unit(labelSize);
        push[at + Scaled.COUNT] += 1;
        push[at + Scaled.VALUE_SQUARES] += value * value;
        push[at + Scaled.LABEL_SQUARES] += unit * unit;
    }
}
