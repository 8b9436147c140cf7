package dev.flinkps.ml.linear;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.util.List;

/**
 * Logistic regression with a bias, for labels 1 and 0. It pushes the gradient of the log loss summed over the batch, so
 * a rare feature learns equally fast at any batch size.
 */
public final class LogisticRegression implements Worker<SparseExample, Void> {
    private static final long serialVersionUID = 1L;

    /** The metric that holds the loss of each example, as scored before it was learned. */
    public static final String LOG_LOSS = "logloss";

    static final String WEIGHTS = "weights";
    static final String BIAS = "bias";
    static final long BIAS_KEY = 0;

    private final ParameterTable weights;
    // A table of its own, since any key may be a feature.
    private final ParameterTable bias;

    private LogisticRegression(UpdateFunction optimizer) {
        weights = ParameterTable.sparse(WEIGHTS, 1).updatedBy(optimizer);
        bias = ParameterTable.sparse(BIAS, 1).updatedBy(optimizer);
    }

    /** A plan with the tables "weights" and "bias". {@link LogisticModel} scores with what it saves. */
    public static TrainingPlan<SparseExample, Void> plan(UpdateFunction optimizer) {
        LogisticRegression worker = new LogisticRegression(optimizer);
        return TrainingPlan.of(worker, worker.weights, worker.bias);
    }

    @Override
    public void request(List<SparseExample> batch, Request request) {
        request.pull(bias, BIAS_KEY);
        for (SparseExample example : batch) {
            example.pullFrom(weights, request);
        }
    }

    @Override
    public void compute(List<SparseExample> batch, Step<Void> step) {
        Rows weightRows = step.rows(weights);
        Rows biasRow = step.rows(bias);
        double loss = 0;
        int first = 0;
        for (SparseExample example : batch) {
            loss += learn(example, weightRows, first, biasRow);
            first += example.size();
        }
        step.record(LOG_LOSS, loss, batch.size());
    }

    private static double learn(SparseExample example, Rows weights, int first, Rows bias) {
        double margin = bias.value(0, 0);
        for (int i = 0; i < example.size(); i++) {
            margin += (double) weights.value(first + i, 0) * example.value(i);
        }
        boolean positive = example.label() > 0;
        float error = (float) (LogLoss.probability(margin) - (positive ? 1 : 0));
        bias.push(0, 0, error);
        for (int i = 0; i < example.size(); i++) {
            weights.push(first + i, 0, error * example.value(i));
        }
        return LogLoss.of(margin, positive);
    }
}
