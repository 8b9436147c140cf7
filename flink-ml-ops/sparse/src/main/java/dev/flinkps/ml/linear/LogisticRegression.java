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
import java.util.function.UnaryOperator;

/**
 * Logistic regression with a bias, for labels 1 and 0. It pushes the gradient of the log loss summed over the batch, so
 * a rare feature learns equally fast at any batch size. Each example is scored before it is learned, and one without a
 * label is only scored.
 */
public final class LogisticRegression implements Worker<SparseExample, ScoredBatch> {
    private static final long serialVersionUID = 1L;

    /** The metric that holds the loss of each labelled example. */
    public static final String LOG_LOSS = "logloss";

    /** The metric that holds 1 for each labelled example that was scored right, and 0 for the others. */
    public static final String ACCURACY = "accuracy";

    static final String WEIGHTS = "weights";
    static final String BIAS = "bias";
    static final long BIAS_KEY = 0;

    private final ParameterTable weights;
    // A table of its own, since any key may be a feature.
    private final ParameterTable bias;
    private final boolean emitsScores;

    private LogisticRegression(ParameterTable weights, boolean emitsScores) {
        this.weights = weights;
        this.emitsScores = emitsScores;
        bias = ParameterTable.sparse(BIAS, 1).updatedBy(weights.update());
    }

    /** A plan with the tables "weights" and "bias", and no outputs. {@link LogisticModel} scores with what it saves. */
    public static TrainingPlan<SparseExample, ScoredBatch> plan(UpdateFunction optimizer) {
        return plan(weights -> weights.updatedBy(optimizer), false);
    }

    /** As {@link #plan(UpdateFunction)}, with any settings for the table of weights, and with the scores as outputs if asked. */
    public static TrainingPlan<SparseExample, ScoredBatch> plan(
            UnaryOperator<ParameterTable> weights, boolean emitsScores) {
        LogisticRegression worker =
                new LogisticRegression(weights.apply(ParameterTable.sparse(WEIGHTS, 1)), emitsScores);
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
    public void compute(List<SparseExample> batch, Step<ScoredBatch> step) {
        Rows weightRows = step.rows(weights);
        Rows biasRow = step.rows(bias);
        float[] margins = new float[batch.size()];
        float[] labels = new float[batch.size()];
        double loss = 0;
        int labelled = 0;
        int right = 0;
        int first = 0;
        for (int i = 0; i < margins.length; i++) {
            SparseExample example = batch.get(i);
            double margin = margin(example, weightRows, first, biasRow);
            margins[i] = (float) margin;
            labels[i] = example.label();
            if (!Float.isNaN(example.label())) {
                learn(example, margin, weightRows, first, biasRow);
                loss += LogLoss.of(margin, example.label() > 0);
                right += (margin > 0) == (example.label() > 0) ? 1 : 0;
                labelled++;
            }
            first += example.size();
        }
        step.record(LOG_LOSS, loss, labelled);
        step.record(ACCURACY, right, labelled);
        if (emitsScores) {
            step.emit(new ScoredBatch(batch.stream().map(SparseExample::id).toArray(String[]::new), margins, labels));
        }
    }

    private static double margin(SparseExample example, Rows weights, int first, Rows bias) {
        double margin = bias.value(0, 0);
        for (int i = 0; i < example.size(); i++) {
            margin += (double) weights.value(first + i, 0) * example.value(i);
        }
        return margin;
    }

    private static void learn(SparseExample example, double margin, Rows weights, int first, Rows bias) {
        float error = (float) (LogLoss.probability(margin) - (example.label() > 0 ? 1 : 0));
        bias.push(0, 0, error);
        for (int i = 0; i < example.size(); i++) {
            weights.push(first + i, 0, error * example.value(i));
        }
    }
}
