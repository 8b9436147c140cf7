package dev.flinkps.ml.internal.training;

import dev.flinkps.metric.LabelTally;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.design.Head;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.HeadOutput;
import dev.flinkps.ml.internal.formulas.Readout;
import dev.flinkps.ml.internal.formulas.SoftmaxFormula;
import dev.flinkps.worker.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a batch's scores add to the metrics and the outputs. */
final class BatchResults<O> {
    /** So many examples of each batch tell the gate what the model expects, which spares the others an exponential. */
    private static final int EXPECTATIONS = 64;

    /** Sums over the examples that are learned, or over those that are held out. */
    private static final class Tally {
        double loss;
        int right;
        int count;
    }

    private final Formula formula;

    /** What the log odds of the examples that are learned have gained, since some negatives were left out. */
    private final float shift;

    private final @Nullable ScoreCollector<O> collector;
    private final List<OfHead> heads = new ArrayList<>();

    /** With several heads, the sums of all their objectives. */
    private final Tally allLearned = new Tally();

    private final Tally allHeldOut = new Tally();

    /** The head is the first one. */
    BatchResults(Head head, Formula formula, float shift, @Nullable ScoreCollector<O> collector) {
        this.formula = formula;
        this.shift = shift;
        this.collector = collector;
        if (formula.heads().size() > 1) {
            formula.heads().stream()
                    .filter(one -> !one.isDropped())
                    .forEach(one -> heads.add(new OfHead(
                            one.name(),
                            one.number(),
                            Head.of(one.kind()),
                            one,
                            collector == null ? null : collector.head(one.name()))));
        } else {
            heads.add(new OfHead(
                    "",
                    0,
                    head,
                    formula.heads().isEmpty() ? formula : formula.heads().get(0),
                    collector));
        }
    }

    void add(ColumnBatch batch, double[][] scores) {
        for (OfHead head : heads) {
            for (int row = 0; row < scores.length; row++) {
                head.add(batch, row, scores[row]);
            }
        }
        for (int row = 0; formula.heads().size() > 1 && row < scores.length; row++) {
            Tally all = batch.isHeldOut(row) ? allHeldOut : allLearned;
            SparseExample example = batch.example(row);
            for (HeadOutput head : formula.heads()) {
                all.loss += head.objective(scores[row], example);
            }
            all.count += example.hasLabel() ? 1 : 0;
        }
    }

    void report(Step<O> step) {
        heads.forEach(head -> head.report(step));
        if (formula.heads().size() > 1) {
            formula.heads().stream()
                    .filter(HeadOutput::isDropped)
                    .forEach(head -> step.record(LabelTally.metricOf(head.name(), LabelTally.DROPPED), 1, 1));
            step.record(FormulaWorker.LOSS, allLearned.loss, allLearned.count);
            step.record(FormulaWorker.VALIDATION_LOSS, allHeldOut.loss, allHeldOut.count);
        }
        if (collector != null) {
            step.emit(collector.build());
        }
    }

    private final class OfHead {
        /** Empty for the only one. */
        private final String name;

        private final int number;
        private final Head head;
        private final Readout readout;
        private final @Nullable ScoreCollector<O> scored;
        private final Tally learned = new Tally();
        private final Tally heldOut = new Tally();

        /** Two towers learn from positives alone, so their labels say nothing. */
        private final @Nullable LabelTally labels;

        OfHead(String name, int number, Head head, Readout readout, @Nullable ScoreCollector<O> scored) {
            this.name = name;
            this.number = number;
            this.head = head;
            this.readout = readout;
            this.scored = scored;
            int classes = readout instanceof SoftmaxFormula softmax
                    ? softmax.classes()
                    : readout instanceof HeadOutput output ? output.margins() : 2;
            labels = head.hasClasses()
                    ? LabelTally.ofClasses(Math.max(2, classes), head.hasLogLoss())
                    : head.isRegression() ? LabelTally.ofNumbers() : null;
        }

        void add(ColumnBatch batch, int row, double[] shifted) {
            float label = number == 0 ? batch.label(row) : batch.example(row).label(number);
            boolean judged = number == 0 ? formula.judges(batch, row) : !Float.isNaN(label);
            double[] scores = shifted;
            if (shift != 0) {
                scores = shifted.clone();
                scores[0] -= shift;
            }
            // Held-out examples have all their negatives.
            double[] judgedBy = batch.isHeldOut(row) ? scores : shifted;
            double loss = Double.NaN;
            float hit = Float.NaN;
            if (judged) {
                loss = readout.loss(judgedBy, label);
                hit = head.hit(readout, judgedBy, label);
                Tally tally = batch.isHeldOut(row) ? heldOut : learned;
                tally.loss += loss;
                tally.right += hit == 1 ? 1 : 0;
                tally.count++;
                if (labels != null && !batch.isHeldOut(row)) {
                    labels.add(label, loss);
                    if (head == Head.BINARY && learned.count <= EXPECTATIONS) {
                        labels.expect(readout.prediction(shifted));
                    }
                }
            }
            if (scored != null && !batch.isHeldOut(row)) {
                scored.add(
                        batch.example(row).id(),
                        readout.prediction(scores),
                        judged ? label : Float.NaN,
                        head.isBinary() ? readout.margin(scores) : Double.NaN,
                        loss,
                        hit);
            }
        }

        void report(MetricRecorder all) {
            MetricRecorder metrics = name.isEmpty()
                    ? all
                    : (metric, sum, count) -> all.record(LabelTally.metricOf(name, metric), sum, count);
            record(metrics, learned, FormulaWorker.LOSS, FormulaWorker.ACCURACY);
            record(metrics, heldOut, FormulaWorker.VALIDATION_LOSS, FormulaWorker.VALIDATION_ACCURACY);
            if (labels != null) {
                labels.recordTo(metrics);
            }
        }

        private void record(MetricRecorder metrics, Tally tally, String loss, String accuracy) {
            metrics.record(loss, tally.loss, tally.count);
            if (head.hasClasses()) {
                metrics.record(accuracy, tally.right, tally.count);
            }
        }
    }
}
