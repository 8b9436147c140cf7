package dev.flinkps.ml.internal.training;

import dev.flinkps.data.Codec;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.worker.WorkerContext;
import dev.flinkps.worker.WorkerState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Guards a regression against absurd labels, of which one would outweigh all others for good. A worker keeps the range of the labels
 * that it trusts. An example whose label lies more than so many of that range's widths outside it is only scored. Each such label doubles
 * that reach, so a real change of scale gets through.
 */
final class LabelRange {

    /** So many sound labels take one doubling back, so that absurd ones that are far apart do not add up. */
    private static final double LABELS_TO_FORGET = 10_000;

    /** The range of fewer values may be narrow by chance, so it reaches further. */
    private static final int VALUES_TO_TRUST = 8;

    private static final double FURTHER_FOR_FEW = 5;

    private static final float LARGEST_RATING = 100;

    private static final int LOW = 0;
    private static final int HIGH = 1;
    private static final int DOUBLINGS = 2;
    private static final int EPOCH = 3;

    /** Empty until three different labels have been seen, or two that each came again. Of two single ones, neither is the odd one. */
    private final WorkerState<float[]> range;

    /** The labels until then. One that came again is there twice. */
    private final WorkerState<float[]> first;

    private final double reach;
    private final float harmless;

    /** Until there is a range, a label is learned only once it has come twice. That holds for all, or only for those larger than a rating. */
    LabelRange(WorkerContext context, String prefix, double reach, boolean waitsForAll) {
        this.reach = reach;
        harmless = waitsForAll ? -1 : LARGEST_RATING;
        range = context.state(prefix + "label range", Codec.floats(), new float[0], LabelRange::union);
        first = context.state(
                prefix + "first labels", Codec.floats(), new float[0], (a, b) -> a.length >= b.length ? a : b);
    }

    private static float[] union(float[] a, float[] b) {
        if (a.length == 0 || b.length == 0) {
            return a.length == 0 ? b : a;
        }
        return new float[] {Math.min(a[LOW], b[LOW]), Math.max(a[HIGH], b[HIGH]), a[DOUBLINGS], a[EPOCH]};
    }

    /** The batch without the labels that are absurd, which it counts as outliers. Held-out ones go too, or they would pick the best epoch. */
    List<SparseExample> admit(List<SparseExample> batch, int epoch, MetricRecorder metrics) {
        if (range.get().length == 0 && !findRange(batch)) {
            return batch.stream().map(this::ifRepeated).toList();
        }
        float[] known = range.get().clone();
        if (known[EPOCH] != epoch) {
            // Each epoch meets the same absurd labels again, which makes them no more likely.
            known[DOUBLINGS] = 0;
            known[EPOCH] = epoch;
        }
        List<SparseExample> admitted = new ArrayList<>(batch.size());
        for (SparseExample example : batch) {
            boolean absurd =
                    isBeyond(known, example.label(), reach * (1L << (int) Math.min(60, Math.ceil(known[DOUBLINGS]))));
            admitted.add(absurd ? example.withLabel(Float.NaN) : example);
            if (example.isLearned() && absurd) {
                known[DOUBLINGS]++;
                metrics.record(FormulaWorker.OUTLIERS, 1, 1);
            } else if (example.isLearned()) {
                known[DOUBLINGS] = (float) Math.max(0, known[DOUBLINGS] - 1 / LABELS_TO_FORGET);
                include(known, example.label());
            }
        }
        range.set(known);
        return admitted;
    }

    private static boolean isBeyond(float[] known, double label, double reach) {
        return Math.max(known[LOW] - label, label - known[HIGH]) > reach * ((double) known[HIGH] - known[LOW]);
    }

    private static void include(float[] known, double label) {
        known[LOW] = Math.min(known[LOW], (float) label);
        known[HIGH] = Math.max(known[HIGH], (float) label);
    }

    private DoubleStream firstLabels() {
        float[] labels = first.get();
        return IntStream.range(0, labels.length).mapToDouble(i -> labels[i]);
    }

    private SparseExample ifRepeated(SparseExample example) {
        boolean once = firstLabels().filter(label -> label == example.label()).count() == 1;
        return example.isLearned() && once && Math.abs(example.label()) > harmless
                ? example.withLabel(Float.NaN)
                : example;
    }

    /** Looks at a whole batch before any of it is learned, since the absurd label may be the very first. */
    private boolean findRange(List<SparseExample> batch) {
        // Adding zero makes one value of 0 and -0.
        double[] labels = DoubleStream.concat(
                        firstLabels(),
                        batch.stream().filter(SparseExample::isLearned).mapToDouble(example -> example.label() + 0.0))
                .sorted()
                .toArray();
        double[] values = Arrays.stream(labels).distinct().toArray();
        boolean bothRepeat = values.length == 2 && labels[1] == values[0] && labels[labels.length - 2] == values[1];
        if (values.length < 3 && !bothRepeat) {
            int[] kept = IntStream.range(0, labels.length)
                    .filter(i -> i < 2 || labels[i] != labels[i - 2])
                    .toArray();
            float[] remembered = new float[kept.length];
            for (int i = 0; i < kept.length; i++) {
                remembered[i] = (float) labels[kept[i]];
            }
            first.set(remembered);
            return false;
        }
        range.set(rangeOf(values));
        return true;
    }

    /** Starts from the narrowest stretch that holds most of the sorted values, and takes in those that it reaches. */
    private float[] rangeOf(double[] values) {
        int half = values.length / 2;
        int start = 0;
        for (int from = 1; from + half < values.length; from++) {
            start = values[from + half] - values[from] < values[start + half] - values[start] ? from : start;
        }
        float[] known = {(float) values[start], (float) values[start + half], 0, 0};
        double widths = values.length < VALUES_TO_TRUST ? FURTHER_FOR_FEW * reach : reach;
        for (int distance = 1; distance < values.length; distance++) {
            for (int at : new int[] {start - distance, start + half + distance}) {
                if (at >= 0 && at < values.length && !isBeyond(known, values[at], widths)) {
                    include(known, values[at]);
                }
            }
        }
        return known;
    }
}
