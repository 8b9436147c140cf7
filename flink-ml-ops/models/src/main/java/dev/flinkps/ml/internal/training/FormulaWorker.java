package dev.flinkps.ml.internal.training;

import static java.util.Objects.requireNonNull;

import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.metric.Metrics;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.design.Head;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.LinearFormula;
import dev.flinkps.ml.internal.formulas.RowsByKey;
import dev.flinkps.ml.internal.updates.LabelOffset;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.Worker;
import dev.flinkps.worker.WorkerContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scores each example of a batch, and then learns it unless it is held out or has no label. */
public class FormulaWorker<O> implements Worker<SparseExample, O> {
    private static final long serialVersionUID = 1L;

    public static final String LOSS = "loss";
    public static final String ACCURACY = "accuracy";
    public static final String VALIDATION_LOSS = "validation_loss";
    public static final String VALIDATION_ACCURACY = "validation_accuracy";
    public static final String OUTLIERS = "outliers";

    /** So a fast stream has its columns counted in only some batches. */
    private static final long NANOS_FOR_A_COUNTED_ROW = 20_000;

    private final Head head;
    private final Formula formula;

    /** Null unless it emits scores. */
    private final ScoreCollector.@Nullable Factory<O> collectors;
    /** Whether the rows are {@link Revertible}. */
    private final boolean keepsBest;
    /** What the log odds of the examples that are learned have gained, since some negatives were left out. */
    private final float shift;

    private final boolean damped;

    /** See {@link LabelRange}. With 0, every label is learned. */
    private final double labelReach;

    private transient @Nullable Outliers outliers;
    private transient @Nullable LabelRange range;
    private transient @Nullable HeadRanges headRanges;
    private transient @Nullable LabelSpread spread;
    private transient Formula.@Nullable Pass pass;
    private transient @Nullable RequestedBatches batches;
    private transient long countedUntilNanos;

    public FormulaWorker(
            Head head,
            Formula formula,
            ScoreCollector.@Nullable Factory<O> collectors,
            boolean keepsBest,
            double negativeRate,
            boolean damped,
            double labelReach) {
        this.damped = damped;
        this.labelReach = labelReach;
        this.head = head;
        this.formula = formula;
        this.collectors = collectors;
        this.keepsBest = keepsBest;
        shift = (float) -StrictMath.log(negativeRate);
    }

    @Override
    public void open(WorkerContext context) {
        outliers = Outliers.of(head, formula, context);
        headRanges = HeadRanges.of(formula, context, labelReach, damped);
        range = headRanges == null && head.isRegression() && labelReach > 0
                ? new LabelRange(context, "", labelReach, damped)
                : null;
        spread = formula instanceof LinearFormula linear && linear.hasLabelOffset() ? new LabelSpread(context) : null;
        pass = formula.open();
        batches = new RequestedBatches();
    }

    @Override
    public void request(List<SparseExample> batch, Request request) {
        // A tool may ask a worker that it has not opened which rows an example needs.
        formula.request(batches == null ? ColumnBatch.of(batch) : batches.request(batch), request);
    }

    @Override
    public void compute(List<SparseExample> examples, Step<O> step) {
        ColumnBatch batch = requireNonNull(batches).compute(examples);
        Rows[] rows = formula.tables().stream().map(step::rows).toArray(Rows[]::new);
        if (keepsBest && step.isClosingPass()) {
            formula.signal(batch, rows, Revertible.REVERT, 1);
            return;
        }
        long heldOut = 0;
        for (int row = 0; row < batch.rows(); row++) {
            heldOut += batch.isHeldOut(row) && batch.example(row).hasLabel() ? 1 : 0;
        }
        if (range != null) {
            batch.relabel(range.admit(examples, step.epoch(), step));
        }
        if (headRanges != null) {
            batch.relabel(headRanges.admit(examples, step.epoch(), step));
        }
        if (outliers != null) {
            outliers.note(batch.examples());
        }
        if (spread != null) {
            spread.note(batch.examples(), step.epoch());
        }
        if (keepsBest && BestEpoch.age(step.recentEpochs()) == 0) {
            formula.signal(batch, rows, Revertible.KEEP, Revertible.keepSignal(step.epoch()));
        }
        for (int table = 0; shift != 0 && table < rows.length; table++) {
            if (formula.tables().get(table).name().equals(Formula.BIAS)) {
                rows[table] = new ShiftedRows(rows[table], new float[] {shift});
            }
        }
        ScoreCollector<O> collector = collectors == null ? null : collectors.get();
        if (collector != null && (countedUntilNanos == 0 || System.nanoTime() - countedUntilNanos >= 0)) {
            countedUntilNanos = System.nanoTime() + NANOS_FOR_A_COUNTED_ROW * batch.rows();
            collector.setColumns(ColumnCounts.of(
                    batch,
                    formula.featureRows(batch, rows),
                    formula.tables().get(0).width()));
        }
        BatchResults<O> results = new BatchResults<>(head, formula, shift, collector);
        if (pass instanceof Formula.TwoSteps steps) {
            learnGuarded(steps, batch, rows, results, step);
        } else {
            results.add(batch, requireNonNull(pass).learn(batch, rows, step.random()));
        }
        results.report(step);
        step.record(Metrics.HELD_OUT, (double) heldOut, heldOut);
    }

    private void learnGuarded(
            Formula.TwoSteps steps, ColumnBatch given, Rows[] rows, BatchResults<O> results, MetricRecorder metrics) {
        double[][] scores = steps.score(given, rows);
        ColumnBatch batch = outliers == null
                ? given
                : outliers.tame(given, scores, rows[0], metrics).orElse(given);
        if (batch != given) {
            rows[0] = new RowsByKey(rows[0], batch::key);
            scores = steps.score(batch, rows);
        }
        results.add(batch, scores);
        if (spread != null && LabelOffset.isMissing(rows[1])) {
            // Until the bias has its start, the weights learn beside the value that it is about to get.
            for (double[] margin : scores) {
                margin[0] += spread.mean();
            }
        }
        steps.push(batch, rows, scores, labelSize(batch.examples(), rows));
    }

    /** The unit in which the weights step. */
    private float labelSize(List<SparseExample> batch, Rows[] rows) {
        if (spread != null) {

            // This worker's labels may all be equal, while those of the others differ from them.
            return (float)
                    (spread.deviation() > 0 || LabelOffset.isMissing(rows[1])
                            ? spread.deviation()
                            : Math.abs(spread.mean() - rows[1].value(0, 0)));
        }
        return head.isRegression() && formula instanceof LinearFormula
                ? (float) Math.sqrt(batch.stream()
                        .filter(SparseExample::isLearned)
                        .mapToDouble(example -> (double) example.label() * example.label())
                        .average()
                        .orElse(0))
                : 1;
    }

    /** 0 was that of the releases up to 0.3, which summed row by row and not by columns. */
    @Override
    public int arithmetic() {
        return 1;
    }

    @Override
    public void close() {
        if (pass != null) {
            pass.close();
        }
    }
}
