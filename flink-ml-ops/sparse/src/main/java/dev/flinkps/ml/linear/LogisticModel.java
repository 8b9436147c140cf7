package dev.flinkps.ml.linear;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.model.LoadedTable;
import dev.flinkps.model.Model;
import java.io.IOException;

/** Scores examples with a model that {@link LogisticRegression} trained, held in memory. Threads may share it. */
public final class LogisticModel {
    private final LoadedTable weights;
    private final float bias;

    private LogisticModel(LoadedTable weights, float bias) {
        this.weights = weights;
        this.bias = bias;
    }

    public static LogisticModel load(Model model) throws IOException {
        return new LogisticModel(
                model.load(LogisticRegression.WEIGHTS),
                model.load(LogisticRegression.BIAS).value(LogisticRegression.BIAS_KEY, 0));
    }

    /** The log odds of label 1. Features that training never saw count for nothing. */
    public double margin(SparseExample example) {
        double margin = bias;
        for (int i = 0; i < example.size(); i++) {
            margin += (double) weights.value(example.key(i), 0) * example.value(i);
        }
        return margin;
    }

    /** The probability of label 1. */
    public double probability(SparseExample example) {
        return LogLoss.probability(margin(example));
    }
}
