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

    /** An example without a label for the head does not count. */
    public void add(SparseExample example) {
        if (example.heads() > 0 && Float.isNaN(predictor.labelOf(example))) {
            return;
        }
        waiting.add(example);
        // The caller may change the view between examples, unless a net makes reading it for each too slow.
        if (waiting.size() == Predictor.BATCH_SIZE || !predictor.kind.hasNet()) {
            judged();
        }
    }

    private Quality judged() {
        ScoredBatch scored = predictor.judge(waiting, model);
        for (int at = 0; at < scored.size(); at++) {
            quality.add(scored.margin(at), scored.label(at), scored.loss(at), scored.hit(at));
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
