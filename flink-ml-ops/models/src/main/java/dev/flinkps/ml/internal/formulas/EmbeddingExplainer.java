package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.Chunk;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.worker.Rows;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Splits what one head of an {@link EmbeddingFormula} makes of an example among its features. Weights and pairs are split exactly. The net is split
 * by integrated gradients, on the straight way from no embeddings to the example's, and so is the step from the margins to the head's value.
 */
final class EmbeddingExplainer {
    private static final int STEPS = 32;

    private final EmbeddingFormula formula;
    private final Inputs inputs;
    private final ColumnBatch batch;
    private final Rows[] rows;
    private final Rows features;
    private final int margins;
    private final int width;
    private final int netOutputs;
    private final Chunk chunk;
    private final Histories histories;
    private final List<float[]> tensors;
    private final float[] gains;

    /** By the batch's feature. The elements of a history have 0. */
    private final float[] values;

    EmbeddingExplainer(EmbeddingFormula formula, ColumnBatch batch, Rows[] rows) {
        this.formula = formula;
        this.batch = batch;
        this.rows = rows;
        inputs = formula.inputs();
        features = RankedRows.of(formula, batch, rows);
        margins = formula.outputs().margins();
        width = inputs.width();
        netOutputs = formula.netOutputs();
        tensors = formula.valuesOf(formula.piecesIn(rows));
        gains = formula.gainsAmong(tensors);
        chunk = new Chunk(inputs.fields().size(), inputs.fields()::placeOf);
        chunk.fill(batch, 0, 1);
        histories = new Histories(formula);
        histories.load(features, tensors.subList(formula.netTensors(), tensors.size()), List.of());
        values = new float[batch.features()];
        BitSet ofHistories = inputs.placesOfHistories();
        for (int cell = 0; cell < chunk.cells(); cell++) {
            for (int feature = chunk.start(cell);
                    !ofHistories.get(chunk.inputOf(cell)) && feature < chunk.end(cell);
                    feature++) {
                values[feature] = EmbeddingFormula.squashed(batch.value(feature));
            }
        }
    }

    /** Sets the part of each of the example's features, and returns the bias. The column is that of the predicted class. */
    double split(int head, int column, double[] inExample) {
        double[] pairs = new double[values.length];
        for (int c = margins; formula.hasPairs() && c < margins + width; c++) {
            int factor = c;
            Explainer.addPairs(pairs, feature -> (double) features.value(feature, factor) * values[feature]);
        }
        float[][] way = wayToExample();
        float[] outputs = new float[way.length * netOutputs];
        double[] parts = new double[values.length];
        Net net = formula.net();
        try (Net.Pass pass = net == null ? null : net.open(inputs.slots(), width)) {
            if (pass != null) {
                pass.load(tensors.subList(0, formula.netTensors()));
                pass.forward(way, way.length, outputs, true);
            }
            double[] none = new double[margins];
            double[] whole = new double[margins];
            for (int margin = 0; margin < margins; margin++) {
                double bias = rows[rows.length - 1].value(0, margin);
                none[margin] = bias + ofNet(outputs, STEPS, margin);
                whole[margin] = bias
                        + ofNet(outputs, STEPS + 1, margin)
                        + gains[margin] * (Arrays.stream(pairs).sum() + histories.matches[0]);
                for (int feature = 0; feature < values.length; feature++) {
                    whole[margin] += (double) features.value(feature, margin) * values[feature];
                }
            }
            double[] moments = formula.outputs().momentsIn(rows[rows.length - 2]);
            ToDoubleFunction<double[]> value = given -> formula.outputs()
                    .heads()
                    .get(head)
                    .explained(given, formula.outputs().scoresOf(given, moments), column);
            double[] slopes = meanSlopes(value, none, whole);
            double byCommon = IntStream.range(0, margins)
                    .mapToDouble(margin -> slopes[margin] * gains[margin])
                    .sum();
            Arrays.setAll(
                    parts,
                    feature -> byCommon * pairs[feature]
                            + IntStream.range(0, margins)
                                    .mapToDouble(margin ->
                                            slopes[margin] * features.value(feature, margin) * values[feature])
                                    .sum());
            double bias = value.applyAsDouble(none);
            if (pass != null) {
                addNet(
                        pass,
                        way,
                        slopes,
                        byCommon,
                        value.applyAsDouble(whole) - bias - Arrays.stream(parts).sum(),
                        parts);
            }
            int[] places = Explainer.placesInExample(batch);
            for (int feature = 0; feature < parts.length; feature++) {
                inExample[places[feature]] = parts[feature];
            }
            return bias;
        }
    }

    private double ofNet(float[] outputs, int step, int margin) {
        return netOutputs == 0
                ? 0
                : netOutputs == 1 ? (double) gains[margin] * outputs[step] : outputs[step * margins + margin];
    }

    /** The net's inputs in the middle of each step, then none, and last the example's. */
    private float[][] wayToExample() {
        float[][] way = new float[STEPS + 2][inputs.slots() * width];
        float[] whole = way[STEPS + 1];
        forEachTermOfCells((feature, at, term) -> whole[at] += term);
        histories.fill(chunk, new float[][] {whole}, false);
        for (int step = 0; step < STEPS; step++) {
            Vectors.add(way[step], (step + 0.5f) / STEPS, whole);
        }
        return way;
    }

    /** Moves one margin at a time, so that the slopes times the margins' distances add up to the whole change exactly. */
    private double[] meanSlopes(ToDoubleFunction<double[]> value, double[] from, double[] to) {
        double[] slopes = new double[margins];
        double[] at = from.clone();
        double before = value.applyAsDouble(at);
        for (int step = 1; step <= STEPS; step++) {
            for (int margin = 0; margin < margins; margin++) {
                double distance = to[margin] - from[margin];
                at[margin] = from[margin] + distance * step / STEPS;
                double now = value.applyAsDouble(at);
                slopes[margin] += distance == 0 ? 0 : (now - before) / distance;
                before = now;
            }
        }
        return slopes;
    }

    /** The total is what the net and the histories' matches add together. */
    private void addNet(
            Net.Pass pass, float[][] way, double[] byMargins, double byCommon, double total, double[] parts) {
        float[] slopes = new float[way.length * netOutputs];
        for (int at = 0; at < STEPS * netOutputs; at++) {
            slopes[at] = (float) ((netOutputs == 1 ? byCommon : byMargins[at % margins]) / STEPS);
        }
        float[][] gradients = new float[way.length][way[0].length];
        pass.backward(
                slopes,
                gradients,
                tensors.stream()
                        .limit(formula.netTensors())
                        .map(tensor -> new float[tensor.length])
                        .toList());
        for (int step = 1; step < STEPS; step++) {
            Vectors.add(gradients[0], 1, gradients[step]);
        }
        histories.addSlope((float) byCommon, gradients[0]);
        double[] ofNet = new double[parts.length];
        Histories.TermVisitor adds = (feature, at, term) -> ofNet[feature] += (double) term * gradients[0][at];
        forEachTermOfCells(adds);
        histories.forEachTerm(way[STEPS + 1], adds);
        // So few steps miss a little at each bend of a ReLU. That is shared out by size.
        double missed = total - Arrays.stream(ofNet).sum();
        double size = Arrays.stream(ofNet).map(Math::abs).sum();
        Arrays.setAll(
                parts,
                i -> parts[i] + ofNet[i] + missed * (size == 0 ? 1.0 / parts.length : Math.abs(ofNet[i]) / size));
    }

    private void forEachTermOfCells(Histories.TermVisitor visitor) {
        for (int cell = 0; cell < chunk.inputCells(); cell++) {
            float share = Fields.share(chunk.end(cell) - chunk.start(cell));
            int start = inputs.slotOf(chunk.inputOf(cell)) * width;
            for (int feature = chunk.start(cell); feature < chunk.end(cell); feature++) {
                for (int c = 0; c < width; c++) {
                    visitor.visit(feature, start + c, features.value(feature, margins + c) * values[feature] * share);
                }
            }
        }
    }
}
