package dev.flinkps.ml.learn;

import dev.flinkps.ml.data.Ratings;

/** The models that a {@link Learner} trains. */
public enum ModelKind {
    /** Logistic regression. Labels are 1 and 0, and it predicts the probability of 1. */
    LOGISTIC,
    /** Least squares. Its loss is the squared error. */
    LINEAR,
    /** Softmax regression. Labels and predictions are classes, numbered from 0. */
    SOFTMAX,
    /** Passive-aggressive classification (PA-I). Labels and predictions are 1 and 0, and its loss is the hinge loss. */
    PA,
    /** A factorization machine: as {@link #LOGISTIC}, with a factorized weight for each pair of features. */
    FM,
    /** Biased matrix factorization, of examples from {@link Ratings}. Its loss is the squared error. */
    MF;

    /** Whether labels are numbers, not classes. */
    public boolean isRegression() {
        return this == LINEAR || this == MF;
    }

    /** Whether labels are 1 and 0. */
    public boolean isBinary() {
        return !isRegression() && this != SOFTMAX;
    }

    /** Whether the loss is the negative logarithm of the label's probability. */
    public boolean hasLogLoss() {
        return !isRegression() && this != PA;
    }

    /** Passes over the data that suit the other defaults. */
    public int defaultEpochs() {
        return switch (this) {
            case LOGISTIC -> 1;
            case PA, FM -> 5;
            case SOFTMAX -> 10;
            case LINEAR -> 30;
            case MF -> 20;
        };
    }
}
