package dev.flinkps.ml.learn;

import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.metric.Metrics;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.Worker;
import dev.flinkps.worker.WorkerContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scores each example of a batch, and then learns it unless it is held out or has no label. */
final class FormulaWorker implements Worker<SparseExample, ScoredBatch> {
    private static final long serialVersionUID = 1L;

    /** Sums over the examples that are learned, or over those that are held out. */
    private static final class Tally {
        double loss;
        int right;
        int count;
    }

    private final ModelKind kind;
    private final Formula formula;
    private final boolean emitsScores;
    /** Whether the rows are {@link Revertible}. */
    private final boolean keepsBest;

    private transient @Nullable Outliers outliers;

    FormulaWorker(ModelKind kind, Formula formula, boolean emitsScores, boolean keepsBest) {
        this.kind = kind;
        this.formula = formula;
        this.emitsScores = emitsScores;
        this.keepsBest = keepsBest;
    }

    @Override
    public void open(WorkerContext context) {
        outliers = Outliers.of(kind, formula.tables().get(0), context);
    }

    @Override
    public void request(List<SparseExample> batch, Request request) {
        formula.request(batch, request);
    }

    @Override
    public void compute(List<SparseExample> batch, Step<ScoredBatch> step) {
        Rows[] rows = formula.tables().stream().map(step::rows).toArray(Rows[]::new);
        if (keepsBest && step.isClosingPass()) {
            signal(batch, rows, Revertible.REVERT, 1);
            return;
        }
        List<SparseExample> admitted = outliers == null ? batch : outliers.admit(batch, step);
        if (keepsBest && BestEpoch.age(step.recentEpochs()) == 0) {
            signal(admitted, rows, Revertible.KEEP, Revertible.keepSignal(step.epoch()));
        }
        learn(admitted, rows, step);
    }

    private void signal(List<SparseExample> batch, Rows[] rows, int order, float value) {
        int[] columns = formula.tables().stream()
                .mapToInt(table -> Revertible.column(table, order))
                .toArray();
        int first = 0;
        for (SparseExample example : batch) {
            if (example.isLearned()) {
                formula.signal(example, rows, first, columns, value);
            }
            first += example.size();
        }
    }

    private void learn(List<SparseExample> batch, Rows[] rows, Step<ScoredBatch> step) {
        double[] scores = new double[formula.scores()];
        ScoredBatch.Builder scored = new ScoredBatch.Builder();
        Tally learned = new Tally();
        Tally heldOut = new Tally();
        float labelSize = kind == ModelKind.LINEAR
                ? (float) Math.sqrt(batch.stream()
                        .filter(SparseExample::isLearned)
                        .mapToDouble(example -> (double) example.label() * example.label())
                        .average()
                        .orElse(0))
                : 1;
        double limit = outliers == null ? 0 : outliers.limit();
        int first = 0;
        for (SparseExample example : batch) {
            formula.score(example, rows, first, scores);
            SparseExample safe = outliers != null && example.isLearned() && Outliers.areAbsurd(scores, limit)
                    ? outliers.tame(example, rows[0], first, limit).orElse(null)
                    : null;
            if (safe != null) {
                formula.score(safe, rows, first, scores);
                step.record(Learner.OUTLIERS, 1, 1);
            }
            double loss = Double.NaN;
            float hit = Float.NaN;
            if (!Float.isNaN(example.label())) {
                loss = formula.loss(scores, example.label());
                hit = Evaluation.hit(kind, formula, scores, example.label());
                Tally tally = example.isHeldOut() ? heldOut : learned;
                tally.loss += loss;
                tally.right += hit == 1 ? 1 : 0;
                tally.count++;
            }
            if (example.isLearned()) {
                formula.learn(safe == null ? example : safe, rows, first, scores, labelSize);
            }
            if (emitsScores && !example.isHeldOut()) {
                scored.add(example, formula.prediction(scores), kind.isBinary() ? scores[0] : Double.NaN, loss, hit);
            }
            first += example.size();
        }
        record(step, learned, Learner.LOSS, Learner.ACCURACY);
        record(step, heldOut, Learner.VALIDATION_LOSS, Learner.VALIDATION_ACCURACY);
        step.record(Metrics.HELD_OUT, heldOut.count, heldOut.count);
        if (emitsScores) {
            step.emit(scored.build());
        }
    }

    private void record(MetricRecorder metrics, Tally tally, String loss, String accuracy) {
        metrics.record(loss, tally.loss, tally.count);
        if (!kind.isRegression()) {
            metrics.record(accuracy, tally.right, tally.count);
        }
    }
}
