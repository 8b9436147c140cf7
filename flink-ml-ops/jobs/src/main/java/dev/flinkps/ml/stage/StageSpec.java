package dev.flinkps.ml.stage;

import static dev.flinkps.ml.learn.ModelSettings.DAMPING;
import static dev.flinkps.ml.learn.ModelSettings.L1;
import static dev.flinkps.ml.learn.ModelSettings.L2;
import static dev.flinkps.ml.learn.ModelSettings.LR;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.OPTIMIZER;
import static dev.flinkps.ml.learn.ModelSettings.SCALE;
import static dev.flinkps.ml.learn.ModelSettings.SEED;
import static dev.flinkps.ml.learn.ScheduleSettings.BATCH_SIZE;
import static dev.flinkps.ml.learn.ScheduleSettings.CONSISTENCY;
import static dev.flinkps.ml.learn.ScheduleSettings.EPOCHS;
import static dev.flinkps.ml.learn.ScheduleSettings.FIRST_BATCH_SIZE;
import static dev.flinkps.ml.learn.ScheduleSettings.KEEP_LAST;
import static dev.flinkps.ml.learn.ScheduleSettings.PATIENCE;
import static dev.flinkps.ml.learn.ScheduleSettings.VALIDATION;

import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.job.SideJob;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.internal.settling.Settled;
import dev.flinkps.ml.internal.settling.Settling;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Optimizer;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a spec of an estimator's parameters, and settles what they leave open as the command line does. */
final class StageSpec {
    private static final Logger LOG = LoggerFactory.getLogger(StageSpec.class);
    private static final long LATE_ROUND = 1 << 20;

    private StageSpec() {}

    /**
     * It names its batch sizes, so that a restored job has them without reading the table again.
     *
     * @param shape the settings that the fitted model needs to score
     */
    static Spec settle(TrainingParams<?> params, Spec shape, DataStream<SparseExample> examples, String loop)
            throws IOException {
        int workers = examples.getParallelism();
        Spec given = given(params, shape, workers, ParameterServer.isBounded(examples));
        Optional<String> savepoint = SideJob.restoredFrom(examples.getExecutionEnvironment());
        if (savepoint.isPresent() || !SideJob.canRead(examples)) {
            Map<String, String> stored = savepoint.isEmpty()
                    ? Map.of()
                    : Models.checkpointProperties(savepoint.get(), loop).orElse(Map.of());
            if (!Spec.isAmong(stored)) {
                return withoutSample(given, workers);
            }
            Spec kept = Spec.ofCheckpoint(stored);
            boolean resized = given.has(BATCH_SIZE) && !given.get(BATCH_SIZE).equals(kept.get(BATCH_SIZE));
            return given.over(resized ? kept.without(List.of(FIRST_BATCH_SIZE)) : kept);
        }
        Settled settled = Settling.settle(
                given, RecordFormat.libSvm(), TableSample.of(examples), workers, Origin.NOTHING, LOG::info);
        Spec spec = shape.over(settled.spec());
        var plan = settled.plan(Learner.of(spec));
        return spec.with(FIRST_BATCH_SIZE, plan.batchSize(0)).with(BATCH_SIZE, plan.batchSize(LATE_ROUND));
    }

    private static Spec given(TrainingParams<?> params, Spec shape, int workers, boolean bounded) {
        ModelKind kind = shape.get(MODEL);
        Spec spec = shape.with(SEED, params.getSeed())
                .with(L1, params.getL1())
                .withText(CONSISTENCY, params.getConsistency());
        // A fitted model does not say whether it was scaled, so all are that can be.
        spec = kind.hasEmbeddings() ? spec : spec.with(SCALE, true);
        String optimizer = params.getOptimizer();
        spec = optimizer == null || kind.hasHingeLoss() ? spec : spec.withText(OPTIMIZER, optimizer);
        spec = params.getLearningRate() > 0 ? spec.with(LR, params.getLearningRate()) : spec;
        Double l2 = params.getL2();
        spec = l2 == null ? spec : spec.with(L2, l2);
        spec = params.getGlobalBatchSize() > 0
                ? spec.with(BATCH_SIZE, Math.max(1, params.getGlobalBatchSize() / workers))
                : spec;
        if (!bounded) {
            return spec;
        }
        String validation = params.getValidationCol();
        spec = validation == null ? spec : spec.with(VALIDATION, validation);
        spec = params.getMaxIter() > 0 ? spec.with(EPOCHS, params.getMaxIter()) : spec;
        return params.getPatience() > 0
                ? spec.with(PATIENCE, params.getPatience()).with(KEEP_LAST, !params.getKeepBest())
                : spec;
    }

    /** Small rounds suit a table of any size. They are also what the checkpoints without a spec were learned in. */
    private static Spec withoutSample(Spec given, int workers) {
        ModelKind kind = given.get(MODEL);
        int round = given.find(BATCH_SIZE).map(size -> size * workers).orElse(kind.hasFields() ? 512 : 32);
        Spec spec = given.withDefault(OPTIMIZER, kind.hasFields() ? Optimizer.ADAGRAD : Optimizer.FTRL)
                .withDefault(BATCH_SIZE, Math.max(1, round / workers))
                .withDefault(EPOCHS, kind.defaultEpochs());
        return spec.withDefault(LR, spec.get(OPTIMIZER).defaultRate(kind, round))
                .with(DAMPING, Learner.of(spec).canBeDamped() ? Learner.USUAL_DAMPING : 0);
    }
}
