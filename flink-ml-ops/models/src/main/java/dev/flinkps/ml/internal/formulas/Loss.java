package dev.flinkps.ml.internal.formulas;

/** The losses of a single margin. Gradients use {@code StrictMath}, which alone gives the same bits on every JVM. */
public enum Loss {
    LOGISTIC,
    SQUARED;

    public double prediction(double margin) {
        return this == SQUARED ? margin : 1 / (1 + StrictMath.exp(-margin));
    }

    /** Does not overflow at any margin. */
    public double of(double margin, float label) {
        return this == SQUARED
                ? (margin - label) * (margin - label)
                : Math.max(label > 0 ? -margin : margin, 0) + Math.log(1 + Math.exp(-Math.abs(margin)));
    }

    /** The derivative of the weighted loss, or of half the squared error. */
    public float slope(double margin, float label, float weight) {
        return (float) (weight * (prediction(margin) - (this == SQUARED ? label : label > 0 ? 1 : 0)));
    }

    /**
     * A bound on the curvature of an example's loss along one of its parameters, for a derivative of 1.
     *
     * <p>The logistic loss itself has p(1 − p). Half the error's size is the same on average, but does not vanish where the model is sure and wrong,
     * which is where steps are largest. That of the squared loss is doubled, so that the usual damping of a half never steps past the labels.
     * All of the example's rows step at once, so each answers for that many times its own step. Unlike a sum of values, their number does not
     * depend on a feature's scale.
     */
    float curvature(float error, float weight, int features) {
        return weight * (this == SQUARED ? 2 : Math.abs(error) / 2) * (features + 1);
    }

    /** The size of label in which weights are measured. */
    public float unit(float label) {
        return this == SQUARED ? label : 1;
    }
}
