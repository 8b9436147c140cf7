package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.updates.LabelMoments;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.publish.ModelView;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Splits one example's margin among its features. A weight's term goes to its feature, and each of two features gets half of their pair's
 * term, which is exact. A net's output is split by integrated gradients.
 */
public final class Explainer {
    private static final int STEPS = 32;

    private final SparseExample example;
    private final ColumnBatch batch;
    private final Rows[] rows;

    /** The first table, by the example's features. */
    private final Rows ofFeatures;

    private final double[] parts;
    private double bias;

    private Explainer(Formula formula, SparseExample example, ModelView model) {
        this.example = example;
        batch = ColumnBatch.of(List.of(example));
        rows = ViewedRows.of(formula, batch, model);
        ofFeatures = new RowsByKey(rows[0], example::key);
        parts = new double[example.size()];
    }

    /** The column is that of the predicted class in softmax, and otherwise 0. */
    public static Explainer of(Formula formula, SparseExample example, ModelView model, int column) {
        Explainer explainer = new Explainer(formula, example, model);
        int width = formula.tables().get(0).width();
        if (formula instanceof EmbeddingFormula embeddings) {
            explainer.bias = explainer.embeddings(embeddings);
        } else if (formula instanceof TowerFormula towers) {
            explainer.bias = explainer.towers(towers);
        } else if (formula instanceof MatrixFactorization) {
            explainer.bias = explainer.rating(width);
        } else {
            boolean hasPairs = formula instanceof FactorizationMachine;
            explainer.addWeights(column, example::value);
            explainer.addPairs(hasPairs ? width : 0, example::value);
            explainer.bias = explainer.rows[1].value(0, column);
        }
        return explainer;
    }

    public double bias() {
        return bias;
    }

    public double partOf(int feature) {
        return parts[feature];
    }

    private void addWeights(int column, IntToDoubleFunction value) {
        for (int i = 0; i < parts.length; i++) {
            parts[i] += ofFeatures.value(i, column) * value.applyAsDouble(i);
        }
    }

    /** Of the factors in the columns from 1 up to the width. */
    private void addPairs(int width, IntToDoubleFunction value) {
        double[] terms = new double[parts.length];
        for (int column = 1; column < width; column++) {
            double sum = 0;
            for (int i = 0; i < parts.length; i++) {
                terms[i] = ofFeatures.value(i, column) * value.applyAsDouble(i);
                sum += terms[i];
            }
            for (int i = 0; i < parts.length; i++) {
                parts[i] += terms[i] * (sum - terms[i]) / 2;
            }
        }
    }

    /** This and the next two return the bias. */
    private double rating(int width) {
        double pair = 0;
        for (int column = 1; column < width; column++) {
            pair += (double) rows[0].value(0, column) * rows[1].value(0, column);
        }
        for (int side = 0; side < 2; side++) {
            parts[side] = rows[2].value(0, 1) * (rows[side].value(0, 0) + pair / 2);
        }
        return rows[2].value(0, 0);
    }

    private double towers(TowerFormula formula) {
        float[][] units = {
            formula.sumOf(batch, 0, TowerFormula.USERS, -1, rows), formula.sumOf(batch, 0, TowerFormula.ITEMS, -1, rows)
        };
        float[] lengths = {Vectors.normalize(units[0]), Vectors.normalize(units[1])};
        float[] row = new float[formula.rank()];
        for (int i = 0; i < parts.length; i++) {
            int side = formula.tableOf(example, i);
            if (side >= 0 && lengths[side] > 0) {
                rows[side].read(rows[side].positionOf(example.key(i)), row);
                parts[i] = (double) EmbeddingFormula.squashed(example.value(i))
                        * Vectors.dot(row, units[1 - side])
                        / lengths[side]
                        / 2;
            }
        }
        return 0;
    }

    private double embeddings(EmbeddingFormula formula) {
        IntToDoubleFunction value = i -> EmbeddingFormula.squashed(example.value(i));
        addWeights(0, value);
        addPairs(formula.hasPairs() ? 1 + formula.embeddingWidth() : 0, value);
        Net net = formula.net();
        double start = rows[rows.length - 1].value(0, 0) + (net == null ? 0 : addNet(formula, net));
        if (formula.kind() != Loss.SQUARED) {
            return start;
        }
        Rows moments = rows[rows.length - 2];
        Arrays.setAll(parts, i -> parts[i] * moments.value(0, LabelMoments.DEVIATION));
        return moments.value(0, LabelMoments.MEAN) + start * moments.value(0, LabelMoments.DEVIATION);
    }

    /** Takes the mean gradient on the straight way from no embeddings to the example's. Returns the net's output without any. */
    private double addNet(EmbeddingFormula formula, Net net) {
        int width = formula.embeddingWidth();
        float[] shares = new float[formula.fields().size()];
        formula.fields().fillShares(example, shares);
        float[][] inputs = new float[STEPS + 2][shares.length * width];
        float[] whole = inputs[STEPS + 1];
        forEachInput(formula, shares, (feature, at, term) -> whole[at] += term);
        float[] slopes = new float[inputs.length];
        for (int step = 0; step < STEPS; step++) {
            Vectors.add(inputs[step], (step + 0.5f) / STEPS, whole);
            slopes[step] = 1f / STEPS;
        }
        List<float[]> tensors = IntStream.rangeClosed(1, formula.lastTensor())
                .mapToObj(table ->
                        Tensor.of(formula.tables().get(table), rows[table]).values())
                .toList();
        float[] outputs = new float[inputs.length];
        float[][] gradients = new float[inputs.length][whole.length];
        try (Net.Pass pass = net.open(shares.length, width)) {
            pass.load(tensors);
            pass.forward(inputs, inputs.length, outputs, true);
            pass.backward(
                    slopes,
                    gradients,
                    tensors.stream().map(tensor -> new float[tensor.length]).toList());
        }
        for (int step = 1; step < STEPS; step++) {
            Vectors.add(gradients[0], 1, gradients[step]);
        }
        double[] ofNet = new double[parts.length];
        forEachInput(formula, shares, (feature, at, term) -> ofNet[feature] += (double) term * gradients[0][at]);
        // So few steps miss a little at each bend of a ReLU. That is shared out by size.
        double missed = (double) outputs[STEPS + 1]
                - outputs[STEPS]
                - Arrays.stream(ofNet).sum();
        double size = Arrays.stream(ofNet).map(Math::abs).sum();
        Arrays.setAll(
                parts,
                i -> parts[i] + ofNet[i] + missed * (size == 0 ? 1.0 / parts.length : Math.abs(ofNet[i]) / size));
        return outputs[STEPS];
    }

    private interface InputVisitor {
        void visit(int feature, int input, float term);
    }

    private void forEachInput(EmbeddingFormula formula, float[] shares, InputVisitor visitor) {
        int width = formula.embeddingWidth();
        for (int i = 0; i < parts.length; i++) {
            int place = formula.fields().placeOf(example.field(i));
            for (int c = 0; place >= 0 && c < width; c++) {
                visitor.visit(
                        i,
                        place * width + c,
                        ofFeatures.value(i, 1 + c) * (EmbeddingFormula.squashed(example.value(i)) * shares[place]));
            }
        }
    }
}
