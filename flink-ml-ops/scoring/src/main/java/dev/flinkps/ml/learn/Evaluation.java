package dev.flinkps.ml.learn;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.publish.ModelView;

/** The quality of a model over labelled examples, whose weights do not count. For the AUC it keeps four bytes of each. */
public final class Evaluation {
    private final Predictor predictor;
    private final ModelView model;
    private final Quality quality = new Quality();

    Evaluation(Predictor predictor, ModelView model) {
        this.predictor = predictor;
        this.model = model;
    }

    /** 1 if the class is right, 0 if not, and NaN for a regression. */
    static float hit(ModelKind kind, Formula formula, double[] scores, float label) {
        if (kind.isRegression()) {
            return Float.NaN;
        }
        return (kind.isBinary() ? (scores[0] > 0) == (label > 0) : formula.prediction(scores) == label) ? 1 : 0;
    }

    public void add(SparseExample example) {
        double[] scores = predictor.scores(example, model);
        quality.add(
                predictor.kind.isBinary() ? (float) scores[0] : Float.NaN,
                example.label(),
                predictor.formula.loss(scores, example.label()),
                hit(predictor.kind, predictor.formula, scores, example.label()));
    }

    /** The mean of the loss that the {@link ModelKind} names. */
    public double loss() {
        return quality.loss();
    }

    /** NaN for a regression. */
    public double accuracy() {
        return quality.accuracy();
    }

    /** The chance that a positive outscores a negative, with ties as half. NaN unless labels are 1 and 0, and both are there. */
    public double auc() {
        return quality.auc();
    }
}
