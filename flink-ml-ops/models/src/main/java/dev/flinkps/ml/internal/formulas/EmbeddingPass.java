package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.LabelMoments;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Runs an {@link EmbeddingFormula} over a batch: pools each field's embeddings, runs the net, and takes the gradients back. */
public final class EmbeddingPass implements BatchFormula.Pass {
    /** The net takes so many examples at a time, whose values then stay in the CPU's cache. */
    public static final int CHUNK = 512;

    private static final double LEAST_ERROR = 0.01;

    private final EmbeddingFormula formula;
    private final int width;
    private final int inputWidth;
    private final Net.@Nullable Pass net;
    private final float[] row;
    private final float[] pushed;
    private final float[] pairs;

    /** By example of the chunk: the net's input, and the gradient by it. */
    private float[][] inputs = {};

    private float[][] byInputs = {};
    /** By example: the sum of its embeddings, and what each field's sum was multiplied by. */
    private float[][] sums = {};

    private float[][] shares = {};

    EmbeddingPass(EmbeddingFormula formula) {
        this.formula = formula;
        width = formula.embeddingWidth();
        Net dense = formula.net();
        inputWidth = dense == null ? 0 : formula.fields().size() * width;
        net = dense == null ? null : dense.open(formula.fields().size(), width);
        row = new float[1 + width];
        pushed = new float[1 + width + (formula.damped() ? 2 * Damped.STATISTICS : 0)];
        pairs = new float[width];
    }

    @Override
    public double[][] score(List<SparseExample> batch, Rows[] rows) {
        return new Run(batch, rows, false).run();
    }

    @Override
    public double[][] learn(List<SparseExample> batch, Rows[] rows, SplittableRandom random) {
        return new Run(batch, rows, true).run();
    }

    @Override
    public void close() {
        if (net != null) {
            net.close();
        }
    }

    private int placeOf(SparseExample example, int feature) {
        return net == null ? -1 : formula.fields().placeOf(example.field(feature));
    }

    /** Fills the example's input, sum and shares, and returns its margin without the bias and the net. */
    private double gather(SparseExample example, Rows embeddings, int first, int at) {
        float[] share = shares[at];
        if (net != null) {
            formula.fields().fillShares(example, share);
        }
        Arrays.fill(pairs, 0);
        double margin = 0;
        for (int i = 0; i < example.size(); i++) {
            embeddings.read(first + i, row);
            float value = BatchFormula.squashed(example.value(i));
            margin += (double) row[0] * value;
            if (formula.hasPairs()) {
                addPairs(value, sums[at]);
            }
            int place = placeOf(example, i);
            if (place >= 0) {
                addToField(value * share[place], inputs[at], place * width);
            }
        }
        for (int c = 0; formula.hasPairs() && c < width; c++) {
            margin += pairs[c];
        }
        return margin;
    }

    private void addPairs(float value, float[] sum) {
        for (int c = 0; c < width; c++) {
            float term = row[1 + c] * value;
            pairs[c] += term * sum[c];
            sum[c] += term;
        }
    }

    private void addToField(float factor, float[] input, int start) {
        for (int c = 0; c < width; c++) {
            input[start + c] += row[1 + c] * factor;
        }
    }

    /** As {@link DampedLogistic#curvature}. */
    private float curvature(SparseExample example, float slope) {
        return formula.kind() == Loss.SQUARED
                ? DampedLinear.curvature(example)
                : DampedLogistic.curvature(example, slope / example.weight());
    }

    /** Fills the extra columns of a feature's push, whose gradient is complete. */
    private void addStatistics(SparseExample example, float value, float slope) {
        float squares = 0;
        for (int c = 0; c < width; c++) {
            squares += pushed[1 + c] * pushed[1 + c];
        }
        float weight = example.weight();
        float curvature = curvature(example, slope);
        pushed[1 + width] = pushed[0] * pushed[0] / weight;
        pushed[2 + width] = curvature * value * value;
        float meanSquare = squares / width;
        pushed[3 + width] = meanSquare / weight;
        // The gradient is the slope times the margin's derivative. Where the slope is tiny, it is mostly the penalty's.
        double least = weight * LEAST_ERROR;
        double derivative = meanSquare / Math.max((double) slope * slope, least * least);
        // The penalty's curvature counts twice, as in FactorizationMachine.
        pushed[4 + width] = (float) (curvature * derivative + 2 * weight * formula.l2() * value * value);
    }

    private void scatter(SparseExample example, Rows embeddings, int first, int at, float slope) {
        float ofPairs = formula.hasPairs() ? slope : 0;
        float penalty = (float) (example.weight() * formula.l2());
        float[] sum = sums[at];
        for (int i = 0; i < example.size(); i++) {
            embeddings.read(first + i, row);
            float value = BatchFormula.squashed(example.value(i));
            float own = value * value * (penalty - ofPairs);
            pushed[0] = slope * value;
            for (int c = 0; c < width; c++) {
                pushed[1 + c] = own * row[1 + c] + value * ofPairs * sum[c];
            }
            int place = placeOf(example, i);
            if (place >= 0) {
                addFromField(value * shares[at][place], byInputs[at], place * width);
            }
            if (formula.damped()) {
                addStatistics(example, value, slope);
            }
            embeddings.push(first + i, pushed);
        }
    }

    private void addFromField(float factor, float[] gradient, int start) {
        for (int c = 0; c < width; c++) {
            pushed[1 + c] += gradient[start + c] * factor;
        }
    }

    /** One batch. */
    private final class Run {
        private final List<SparseExample> batch;
        private final Rows[] rows;
        private final boolean learns;
        private final Rows bias;
        private final List<Tensor> tensors = new ArrayList<>();
        private final List<float[]> byTensors = new ArrayList<>();
        private final double[][] scores;

        /** A regression's margin counts in the labels' deviation, from their mean. */
        private final double mean;

        private final double deviation;

        /** The position of the next chunk's first feature. */
        private int position;

        private int learned;

        Run(List<SparseExample> batch, Rows[] rows, boolean mayLearn) {
            this.batch = batch;
            this.rows = rows;
            learns = mayLearn && batch.stream().anyMatch(SparseExample::isLearned);
            bias = rows[rows.length - 1];
            scores = new double[batch.size()][1];
            mean = isRegression() ? rows[rows.length - 2].value(0, LabelMoments.MEAN) : 0;
            deviation = isRegression() ? rows[rows.length - 2].value(0, LabelMoments.DEVIATION) : 1;
            for (int table = 1; table <= formula.lastTensor(); table++) {
                Tensor tensor = Tensor.of(formula.tables().get(table), rows[table]);
                tensors.add(tensor);
                byTensors.add(new float[learns ? tensor.size() : 0]);
            }
        }

        private boolean isRegression() {
            return formula.kind() == Loss.SQUARED;
        }

        double[][] run() {
            if (net != null) {
                net.load(tensors.stream().map(Tensor::values).toList());
            }
            for (int from = 0; from < batch.size(); from += CHUNK) {
                runChunk(from, Math.min(CHUNK, batch.size() - from));
            }
            for (int i = 0; learns && i < tensors.size(); i++) {
                tensors.get(i).push(byTensors.get(i));
                if (formula.damped()) {
                    tensors.get(i).pushExtra(0, learned);
                }
            }
            if (learns && isRegression()) {
                LabelMoments.push(batch, rows[rows.length - 2]);
            }
            return scores;
        }

        private void runChunk(int from, int count) {
            inputs = Vectors.zeroed(inputs, count, inputWidth);
            sums = Vectors.zeroed(sums, count, width);
            shares = Vectors.zeroed(shares, count, inputWidth / width);
            int first = position;
            for (int at = 0; at < count; at++) {
                scores[from + at][0] = bias.value(0, 0) + gather(batch.get(from + at), rows[0], position, at);
                position += batch.get(from + at).size();
            }
            float[] outputs = new float[count];
            if (net != null) {
                net.forward(inputs, count, outputs, learns);
            }
            for (int at = 0; at < count; at++) {
                scores[from + at][0] = mean + deviation * (scores[from + at][0] + outputs[at]);
            }
            if (learns) {
                learnChunk(from, count, first);
            }
        }

        private void learnChunk(int from, int count, int firstOfChunk) {
            float[] slopes = new float[count];
            for (int at = 0; at < count; at++) {
                SparseExample example = batch.get(from + at);
                slopes[at] = example.isLearned() ? slopeOf(example, scores[from + at][0]) : 0;
            }
            byInputs = Vectors.zeroed(byInputs, count, inputWidth);
            if (net != null) {
                net.backward(slopes, byInputs, byTensors);
            }
            for (int at = 0, first = firstOfChunk; at < count; at++) {
                SparseExample example = batch.get(from + at);
                if (example.isLearned()) {
                    learned++;
                    pushBias(example, slopes[at]);
                    scatter(example, rows[0], first, at, slopes[at]);
                }
                first += example.size();
            }
        }

        private void pushBias(SparseExample example, float slope) {
            if (formula.damped()) {
                bias.push(0, 0, slope, slope * slope / example.weight(), curvature(example, slope));
            } else {
                bias.push(0, 0, slope);
            }
        }

        private float slopeOf(SparseExample example, double score) {
            return isRegression()
                    ? example.weight() * LabelMoments.error(score - example.label(), deviation)
                    : Loss.LOGISTIC.slope(score, example.label(), example.weight());
        }
    }
}
