package dev.flinkps.ml.internal.training;

import dev.flinkps.data.Codec;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.design.Head;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.PassiveAggressive;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.WorkerContext;
import dev.flinkps.worker.WorkerState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Guards a scaled model against a value that is far larger than its feature has been so far. The weight is fitted to the small
 * values, so the score would be absurd, and its gradient would overflow or stall every other row of the example. Such a value is
 * left out of this one example, and only tells its row the new scale, which shrinks the weight.
 */
final class Outliers {
    private static final double ABSURD_MARGIN = 1000;
    private static final double ABSURD_IN_LABELS = 100;

    /** After a warm start, the first few labels may by chance all be far smaller than sound scores. */
    private static final int LABELS_TO_TRUST = 100;

    private static final double ABSURD_IN_FEW_LABELS = 1e6;

    /** What a worker has seen of the labels of least squares. */
    private record Labels(WorkerState<float[]> largest, WorkerState<Long> count) {}

    private final int columns;
    private final int squaresColumn;
    private final @Nullable Labels labels;

    private Outliers(int columns, int squaresColumn, @Nullable Labels labels) {
        this.columns = columns;
        this.squaresColumn = squaresColumn;
        this.labels = labels;
    }

    /** Null for a model that does not scale. */
    static @Nullable Outliers of(Head head, Formula formula, WorkerContext context) {
        ParameterTable weights = formula.tables().get(0);
        UpdateFunction update = weights.update() instanceof Revertible outer ? outer.optimizer() : weights.update();
        if (update instanceof Scaled scaled) {
            return new Outliers(
                    weights.width(),
                    weights.width() + scaled.statistics() + Scaled.VALUE_SQUARES,
                    head.isRegression() ? labelsIn(context) : null);
        }
        return formula instanceof PassiveAggressive ? new Outliers(1, PassiveAggressive.SQUARES, null) : null;
    }

    private static Labels labelsIn(WorkerContext context) {
        return new Labels(
                context.state("largest label", Codec.floats(), new float[1], (a, b) -> a[0] > b[0] ? a : b),
                context.state("labels", Codec.longs(), 0L, Long::sum));
    }

    /** Takes note of the labels that are about to be learned. */
    void note(List<SparseExample> batch) {
        if (labels == null) {
            return;
        }
        float largest = labels.largest.get()[0];
        long count = labels.count.get();
        for (SparseExample example : batch) {
            if (example.isLearned()) {
                largest = Math.max(largest, Math.abs(example.label()));
                count++;
            }
        }
        labels.largest.set(new float[] {largest});
        labels.count.set(count);
    }

    /** The size from which a score is absurd. */
    private double limit() {
        if (labels == null) {
            return ABSURD_MARGIN;
        }
        float largest = labels.largest.get()[0];
        return largest == 0
                ? Double.POSITIVE_INFINITY
                : largest * (labels.count.get() < LABELS_TO_TRUST ? ABSURD_IN_FEW_LABELS : ABSURD_IN_LABELS);
    }

    private static boolean areAbsurd(double[] scores, double limit) {
        for (double score : scores) {
            if (Math.abs(score) > limit) {
                return true;
            }
        }
        return false;
    }

    /** The batch with zeros for the values that are to blame for absurd scores, if there are any. It pushes their sizes, and counts their examples. */
    Optional<ColumnBatch> tame(ColumnBatch batch, double[][] scores, Rows weights, MetricRecorder metrics) {
        double limit = limit();
        List<SparseExample> tamed = null;
        for (int row = 0; row < scores.length; row++) {
            SparseExample safe =
                    areAbsurd(scores[row], limit) && batch.isLearned(row) ? tame(batch, row, weights, limit) : null;
            if (safe != null) {
                tamed = tamed == null ? new ArrayList<>(batch.examples()) : tamed;
                tamed.set(row, safe);
                metrics.record(FormulaWorker.OUTLIERS, 1, 1);
            }
        }
        return Optional.ofNullable(tamed).map(ColumnBatch::of);
    }

    private @Nullable SparseExample tame(ColumnBatch batch, int row, Rows weights, double limit) {
        // Two terms multiply in a factorization machine.
        double largestTerm = labels == null ? Math.sqrt(limit) : limit / 10;
        int[] features = batch.featuresOf(row);
        float[] values = new float[features.length];
        boolean found = false;
        for (int i = 0; i < values.length; i++) {
            float value = batch.value(features[i]);
            if (largestWeight(weights, features[i]) * Math.abs(value) > largestTerm) {
                weights.push(features[i], squaresColumn, value * value);
                found = true;
            } else {
                values[i] = value;
            }
        }
        SparseExample example = batch.example(row);
        long[] keys = Arrays.stream(features).mapToLong(batch::key).toArray();
        return found
                ? new SparseExample(example.label(), keys, values)
                        .withWeight(example.weight())
                        .withId(example.id())
                : null;
    }

    private double largestWeight(Rows weights, int position) {
        return IntStream.range(0, columns)
                .mapToDouble(column -> Math.abs(weights.value(position, column)))
                .max()
                .orElse(0);
    }
}
