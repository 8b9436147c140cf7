package dev.flinkps.ml.internal.formulas;

/** A model whose first score is a margin with a {@link Loss}. */
interface MarginFormula extends Formula {
    default Loss kind() {
        return Loss.LOGISTIC;
    }

    @Override
    default double prediction(double[] scores) {
        return kind().prediction(scores[0]);
    }

    @Override
    default double loss(double[] scores, float label) {
        return kind().of(scores[0], label);
    }
}
