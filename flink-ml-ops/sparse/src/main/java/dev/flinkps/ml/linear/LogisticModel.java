package dev.flinkps.ml.linear;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.model.LoadedTable;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.Scorer;
import java.io.IOException;

/** Scores examples with a model that {@link LogisticRegression} trained, held in memory. Threads may share it. */
public final class LogisticModel {
    /** Gives the probability of label 1, from a published version or from pulled rows. */
    public static final Scorer<SparseExample, Float> SCORER =
            (example, values) -> (float) new LogisticModel(values).probability(example);

    private final ModelView values;

    private LogisticModel(ModelView values) {
        this.values = values;
    }

    public static LogisticModel load(Model model) throws IOException {
        LoadedTable weights = model.load(LogisticRegression.WEIGHTS);
        LoadedTable bias = model.load(LogisticRegression.BIAS);
        return of(
                (table, key, column) -> (table.equals(LogisticRegression.WEIGHTS) ? weights : bias).value(key, column));
    }

    public static LogisticModel of(ModelView values) {
        return new LogisticModel(values);
    }

    /** The log odds of label 1. Features that training never saw count for nothing. */
    public double margin(SparseExample example) {
        double margin = values.value(LogisticRegression.BIAS, LogisticRegression.BIAS_KEY, 0);
        for (int i = 0; i < example.size(); i++) {
            margin += (double) values.value(LogisticRegression.WEIGHTS, example.key(i), 0) * example.value(i);
        }
        return margin;
    }

    /** The probability of label 1. */
    public double probability(SparseExample example) {
        return LogLoss.probability(margin(example));
    }
}
