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

    /** The size of label in which weights are measured. */
    public float unit(float label) {
        return this == SQUARED ? label : 1;
    }
}
