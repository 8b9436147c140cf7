package dev.flinkps.ml.internal.design;

import dev.flinkps.ml.internal.formulas.Loss;
import dev.flinkps.ml.internal.formulas.Readout;
import dev.flinkps.ml.spec.HeadSpec;

/** What a model makes of its body's output: what its labels are, what it predicts, and by which loss it learns. */
public enum Head {
    /** The probability of the label 1. */
    BINARY("log loss", 1),
    /** A number. */
    NUMBER("squared error", 30),
    /** One of several classes, by their probabilities. */
    CLASSES("log loss", 10),
    /** The label 1 or 0, by the margin's sign. It has an update rule of its own. */
    HINGE("hinge loss", 5),
    /** How well an item suits a user, beside the other items of a batch. A single example has no loss. */
    RETRIEVAL("log loss", 10);

    private final String lossName;
    private final int epochsOfWeights;

    Head(String lossName, int epochsOfWeights) {
        this.lossName = lossName;
        this.epochsOfWeights = epochsOfWeights;
    }

    /** A gate's stored baseline holds this name, so it must not change. */
    public String lossName() {
        return lossName;
    }

    /** The passes over the data that a body without factors needs. */
    int epochsOfWeights() {
        return epochsOfWeights;
    }

    /** What one of several heads is judged as. An amount is a number like any other once it is predicted. */
    public static Head of(HeadSpec.Kind kind) {
        return kind == HeadSpec.Kind.BINARY ? BINARY : kind == HeadSpec.Kind.CLASS ? CLASSES : NUMBER;
    }

    public boolean isRegression() {
        return this == NUMBER;
    }

    public boolean isBinary() {
        return this == BINARY || this == HINGE;
    }

    public boolean hasClasses() {
        return isBinary() || this == CLASSES;
    }

    public boolean hasLogLoss() {
        return this == BINARY || this == CLASSES;
    }

    /** Whether its loss is a smooth function of one margin, as damping and training by join need. */
    public boolean hasMarginLoss() {
        return this == BINARY || this == NUMBER;
    }

    /** For a head that {@linkplain #hasMarginLoss has one}. */
    Loss marginLoss() {
        return isRegression() ? Loss.SQUARED : Loss.LOGISTIC;
    }

    /** 1 if the class is right, 0 if not, and NaN without classes. */
    public float hit(Readout formula, double[] scores, float label) {
        if (!hasClasses()) {
            return Float.NaN;
        }
        return (isBinary() ? (formula.margin(scores) > 0) == (label > 0) : formula.prediction(scores) == label) ? 1 : 0;
    }
}
