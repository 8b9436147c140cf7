package dev.flinkps.ml.learn;

import dev.flinkps.update.UpdateFunction;
import dev.flinkps.update.Updates;

/** The built-in update functions by name, with their usual settings. */
public enum Optimizer {
    FTRL,
    ADAGRAD,
    SGD,
    MOMENTUM,
    NESTEROV,
    RMSPROP,
    ADAM,
    ADAMW;

    /** With a momentum of 0.9, a weight decay of 0.01 for AdamW, and a beta of 1 for FTRL. */
    public UpdateFunction updateFunction(double rate) {
        return switch (this) {
            case FTRL -> Updates.ftrl(rate, 1, 0, 0);
            case ADAGRAD -> Updates.adagrad(rate);
            case SGD -> Updates.sgd(rate);
            case MOMENTUM -> Updates.momentum(rate, 0.9);
            case NESTEROV -> Updates.nesterov(rate, 0.9);
            case RMSPROP -> Updates.rmsprop(rate);
            case ADAM -> Updates.adam(rate);
            case ADAMW -> Updates.adamW(rate, 0.01);
        };
    }

    /** Whether its steps keep their size when all gradients are multiplied by a constant. */
    public boolean isAdaptive() {
        return this != SGD && this != MOMENTUM && this != NESTEROV;
    }

    /** A rate for gradients that are summed over this many examples. */
    public double defaultRate(ModelKind kind, long examplesPerRound) {
        // Plain steps grow with the summed gradient, so their rate must shrink as a round takes in more examples.
        double plain = Math.min(0.02, 0.4 / (double) examplesPerRound);
        return kind.hasHingeLoss()
                ? 0.1
                : switch (this) {
                    case FTRL, ADAGRAD -> kind.defaults().adaptiveRate();
                    case SGD -> kind.takesRatings() ? 0.02 : plain;
                    case MOMENTUM, NESTEROV -> kind.takesRatings() ? 0.002 : plain / 4;
                    case RMSPROP, ADAM, ADAMW -> 0.01;
                };
    }
}
