package dev.flinkps.ml.internal.settling;

import static dev.flinkps.ml.learn.ModelSettings.DAMPING;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.OPTIMIZER;
import static dev.flinkps.ml.learn.ModelSettings.RANK;
import static dev.flinkps.ml.learn.ModelSettings.UPDATE_FUNCTION;
import static dev.flinkps.ml.learn.ScheduleSettings.BATCH_SIZE;
import static dev.flinkps.ml.learn.ScheduleSettings.CONSISTENCY;
import static dev.flinkps.ml.learn.ScheduleSettings.EPOCHS;
import static dev.flinkps.ml.learn.ScheduleSettings.FIRST_BATCH_SIZE;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.design.Architecture;
import dev.flinkps.ml.internal.design.BatchSizes;
import dev.flinkps.ml.internal.design.Defaults;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.Optimizer;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.worker.TrainingPlan;

/** A spec in which nothing about learning is left open, and the plan that it makes. */
public record Settled(Spec spec, BatchSizes batches, double featuresPerExample) {

    /** For a run whose batch sizes are known from elsewhere, as from a trace. */
    public static Settled of(Spec spec) {
        return new Settled(spec, BatchSizes.USUAL, 0);
    }

    /** The learner is that of this spec, with whatever a spec cannot say. */
    public TrainingPlan<SparseExample, ScoredBatch> plan(Learner learner) {

        TrainingPlan<SparseExample, ScoredBatch> plan =
                learner.plan().withEpochs(spec.find(EPOCHS).orElse(1)).withConsistency(spec.get(CONSISTENCY));
        if (spec.has(BATCH_SIZE)) {
            return spec.has(FIRST_BATCH_SIZE)
                    ? plan.withBatchesGrowing(spec.get(FIRST_BATCH_SIZE), spec.get(BATCH_SIZE))
                    : plan.withBatchSize(spec.get(BATCH_SIZE));
        }
        ModelKind kind = new ModelShape(spec).learnsAs();
        Optimizer optimizer = spec.find(OPTIMIZER).orElse(kind.defaultOptimizer());
        // These scale their steps by all gradients so far, so a larger batch needs no other rate.
        boolean adapts = !spec.has(UPDATE_FUNCTION) && (optimizer == Optimizer.FTRL || optimizer == Optimizer.ADAGRAD);
        return adapts && (!kind.hasEmbeddings() || spec.get(DAMPING) > 0)
                ? new Defaults(kind.body(), kind.head()).growing(plan, batches)
                : plan.withBatchSize(batches.first());
    }

    /** About how much heap a model with embeddings needs for so many workers, beside the row caches. */
    public long heapBytes(int workers) {
        Architecture shape = new ModelShape(spec).architecture(null);
        return shape.heapBytes(spec.get(MODEL).body(), spec.find(RANK).orElse(1), workers, (long)
                (featuresPerExample * spec.find(BATCH_SIZE).orElse(batches.largest())));
    }
}
