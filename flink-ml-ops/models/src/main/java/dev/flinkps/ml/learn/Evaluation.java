package dev.flinkps.ml.learn;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.quality.Quality;
import dev.flinkps.publish.ModelView;
import java.util.ArrayList;
import java.util.List;

/** The quality of a model over labelled examples, whose weights do not count. For the AUC it keeps four bytes of each. */
public final class Evaluation {
    private final Predictor predictor;
    private final ModelView model;
    private final Quality quality = new Quality();
    private final List<SparseExample> waiting = new ArrayList<>();

    Evaluation(Predictor predictor, ModelView model) {
        this.predictor = predictor;
        this.model = model;
    }

    public void add(SparseExample example) {
        waiting.add(example);
        // The caller may change the view between examples, unless a net makes reading it for each too slow.
        if (waiting.size() == Predictor.BATCH_SIZE || !predictor.kind.hasNet()) {
            judged();
        }
    }

    private Quality judged() {
        double[][] scores = predictor.scores(waiting, model);
        for (int at = 0; at < scores.length; at++) {
            float label = waiting.get(at).label();
            quality.add(
                    predictor.kind.isBinary() ? (float) scores[at][0] : Float.NaN,
                    label,
                    predictor.formula.loss(scores[at], label),
                    predictor.kind.head().hit(predictor.formula, scores[at], label));
        }
        waiting.clear();
        return quality;
    }

    /** The mean of the loss that the {@link ModelKind} names. */
    public double loss() {
        return judged().loss();
    }

    /** NaN for a regression. */
    public double accuracy() {
        return judged().accuracy();
    }

    /** The chance that a positive outscores a negative, with ties as half. NaN unless labels are 1 and 0, and both are there. */
    public double auc() {
        return judged().auc();
    }
}
