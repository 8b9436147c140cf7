package dev.flinkps.ml.internal.training;

import dev.flinkps.data.BadInputException;
import dev.flinkps.metric.LabelTally;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.design.Head;
import dev.flinkps.ml.internal.formulas.EmbeddingFormula;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.HeadOutput;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.worker.WorkerContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives each head of numbers or amounts a {@link LabelRange}. That of an amount has only its sizes, since the many zeros say nothing of those. */
final class HeadRanges {
    private final List<HeadOutput> heads;
    private final List<HeadOutput> guarded;
    private final List<LabelRange> ranges;

    /** Examples from before a resume lack the labels of the heads that it has added. */
    private final int fewestLabels;

    private HeadRanges(List<HeadOutput> heads, int fewestLabels, WorkerContext context, double reach, boolean damped) {
        this.fewestLabels = fewestLabels;
        this.heads = heads;
        guarded = heads.stream()
                .filter(head -> Head.of(head.kind()).isRegression())
                .toList();
        ranges = reach == 0
                ? List.of()
                : guarded.stream()
                        .map(head -> new LabelRange(context, "head " + head.number() + " ", reach, damped))
                        .toList();
    }

    /** Null for a model whose only head is that of its kind. */
    static @Nullable HeadRanges of(Formula formula, WorkerContext context, double reach, boolean damped) {
        return formula instanceof EmbeddingFormula model
                        && (!model.heads().isEmpty() || model.outputs().margins() > 1)
                ? new HeadRanges(model.outputs().heads(), model.firstHeads(), context, reach, damped)
                : null;
    }

    /** The batch without its absurd labels and its negative amounts, which it counts as outliers. The other heads of their examples still learn. */
    List<SparseExample> admit(List<SparseExample> batch, int epoch, MetricRecorder metrics) {
        batch.forEach(this::requireLabelForEach);
        List<SparseExample> admitted = new ArrayList<>(batch);
        for (int at = 0; at < guarded.size(); at++) {
            HeadOutput head = guarded.get(at);
            int[] measured = IntStream.range(0, batch.size())
                    .filter(row -> head.measures(batch.get(row).label(head.number())))
                    .toArray();
            List<SparseExample> own = Arrays.stream(measured)
                    .mapToObj(row -> batch.get(row).withLabel(batch.get(row).label(head.number())))
                    .toList();
            List<SparseExample> kept = ranges.isEmpty() ? own : ranges.get(at).admit(own, epoch, metrics);
            for (int i = 0; i < measured.length; i++) {
                if (!kept.get(i).hasLabel()) {
                    admitted.set(measured[i], masked(admitted.get(measured[i]), head, metrics));
                }
            }
            for (int row = 0; head.kind() == HeadSpec.Kind.AMOUNT && row < batch.size(); row++) {
                if (batch.get(row).label(head.number()) < 0) {
                    admitted.set(row, masked(admitted.get(row), head, metrics));
                    metrics.record(FormulaWorker.OUTLIERS, 1, 1);
                }
            }
        }
        return admitted;
    }

    private void requireLabelForEach(SparseExample example) {
        if ((Math.max(1, example.heads()) > heads.size() || Math.max(1, example.heads()) < fewestLabels)
                && example.hasLabel()) {
            throw new BadInputException("The model has " + heads.size() + " heads, but an example has "
                    + Math.max(1, example.heads()) + " labels. Give it one for each, with NaN where it has none.");
        }
    }

    private SparseExample masked(SparseExample example, HeadOutput head, MetricRecorder metrics) {
        if (heads.size() > 1 && example.isLearned()) {
            metrics.record(LabelTally.metricOf(head.name(), FormulaWorker.OUTLIERS), 1, 1);
        }
        float[] labels = new float[heads.size()];
        for (int number = 0; number < labels.length; number++) {
            labels[number] = number == head.number() ? Float.NaN : example.label(number);
        }
        return example.withLabels(labels);
    }
}
