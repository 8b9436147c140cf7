package dev.flinkps.ml.internal.formulas;

/** A model whose first score is the logarithm of the odds of the label 1. */
interface LogisticFormula extends ExampleFormula {
    @Override
    default double prediction(double[] scores) {
        return Loss.LOGISTIC.prediction(scores[0]);
    }

    @Override
    default double loss(double[] scores, float label) {
        return Loss.LOGISTIC.of(scores[0], label);
    }
}
