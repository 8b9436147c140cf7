package dev.flinkps.examples;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.worker.TrainingPlan;
import java.util.List;

/** Logistic regression with what {@code flink-ps train} adds to a learner: damped steps, a tried rate and the best epoch. */
public final class TunedLearner {
    private TunedLearner() {}

    static TrainingPlan<SparseExample, ScoredBatch> plan(List<SparseExample> firstExamples, int workers) {
        Learner learner = Learner.of(ModelKind.LOGISTIC)
                .withDamping(Learner.USUAL_DAMPING)
                .withPatience(2);
        double rate = learner.tryRates(firstExamples, round -> 256).orElse(0.1);
        TrainingPlan<SparseExample, ScoredBatch> plan = learner.withRate(rate)
                .plan()
                .withBatchesGrowing(256 / workers, 2048)
                .withEpochs(30);
        return plan;
    }
}
