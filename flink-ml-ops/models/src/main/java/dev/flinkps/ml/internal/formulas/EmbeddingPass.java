package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.Chunk;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.nets.CellPass;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.updates.LabelMoments;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Runs an {@link EmbeddingFormula} over a batch: pools each cell's embeddings, runs the net, and takes the gradients back. */
final class EmbeddingPass implements Formula.Pass {
    private static final float LEAST_ERROR = 0.01f;

    private final EmbeddingFormula formula;
    private final int width;
    private final @Nullable CellPass net;
    private final CellFactors factors;
    private final Chunk chunk;

    /** By row of the chunk: the sum of its embeddings, where the model has pairs. */
    private float[][] sums = {};

    EmbeddingPass(EmbeddingFormula formula) {
        this.formula = formula;
        width = formula.embeddingWidth();
        Net dense = formula.net();
        net = dense == null ? null : CellPass.of(dense, formula.fields().size(), width);
        factors = new CellFactors(
                new CellFactors.Rules(width, formula.hasPairs(), formula.l2(), formula.damped(), false));
        chunk = new Chunk(formula.fields().size(), formula.fields()::placeOf);
    }

    @Override
    public double[][] score(ColumnBatch batch, Rows[] rows) {
        return new Run(batch, rows, false).run();
    }

    @Override
    public double[][] learn(ColumnBatch batch, Rows[] rows, SplittableRandom random) {
        return new Run(batch, rows, batch.learnsAny()).run();
    }

    @Override
    public void close() {
        if (net != null) {
            net.close();
        }
    }

    /** Multiplies the first values of each input's cell by the cell's {@linkplain Fields#share share}, and any further ones by its square. */
    private void applyShares(float[][] byCell) {
        for (int cell = 0; cell < chunk.inputCells(); cell++) {
            float share = Fields.share(chunk.end(cell) - chunk.start(cell));
            for (int c = 0; share != 1 && c < byCell[cell].length; c++) {
                byCell[cell][c] *= c < width ? share : share * share;
            }
        }
    }

    /** One batch. */
    private final class Run {
        private final ColumnBatch batch;
        private final Rows[] rows;
        private final boolean learns;
        private final Rows bias;
        private final List<Tensor> tensors = new ArrayList<>();
        private final List<float[]> byTensors = new ArrayList<>();
        private final double[][] scores;

        /** A regression's margin counts in the labels' deviation, from their mean. */
        private final double mean;

        private final double deviation;
        private int learned;

        Run(ColumnBatch batch, Rows[] rows, boolean learns) {
            this.batch = batch;
            this.rows = rows;
            this.learns = learns;
            bias = rows[rows.length - 1];
            scores = Weights.newScores(batch, 1);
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
            int most = net == null ? CellPass.USUAL_ROWS : net.rows();
            for (int from = 0; from < scores.length; from += most) {
                chunk.fill(batch, from, Math.min(most, scores.length - from));
                runChunk();
            }
            for (int i = 0; learns && i < tensors.size(); i++) {
                tensors.get(i).push(byTensors.get(i));
                if (formula.damped()) {
                    tensors.get(i).pushExtra(0, learned);
                }
            }
            if (learns && isRegression()) {
                LabelMoments.push(batch.examples(), rows[rows.length - 2]);
            }
            return scores;
        }

        private void runChunk() {
            int from = chunk.firstRow();
            float[][] embeddings = factors.load(chunk, rows[0]);
            sums = Vectors.atLeast(sums, chunk.rows(), formula.hasPairs() ? width : 0);
            for (int row = 0; row < chunk.rows(); row++) {
                scores[from + row][0] = bias.value(0, 0) + factors.margin(chunk, row, sums[row]);
            }
            float[] outputs = new float[chunk.rows()];
            if (net != null) {
                applyShares(embeddings);
                net.forward(chunk, embeddings, outputs, learns);
            }
            for (int row = 0; row < chunk.rows(); row++) {
                scores[from + row][0] = mean + deviation * (scores[from + row][0] + outputs[row]);
            }
            if (learns) {
                learnChunk(embeddings);
            }
        }

        private void learnChunk(float[][] embeddings) {
            float[] slopes = new float[chunk.rows()];
            float[][] ofSquares = new float[CellPass.SQUARES][chunk.rows()];
            factors.clearRows(chunk);
            for (int row = 0; row < slopes.length; row++) {
                if (batch.isLearned(chunk.firstRow() + row)) {
                    slopes[row] = noteRow(row, ofSquares);
                }
            }
            float[][] ofNet = net == null ? null : net.backward(chunk, embeddings, slopes, ofSquares, byTensors);
            if (ofNet != null) {
                applyShares(ofNet);
            }
            factors.push(chunk, rows[0], ofNet);
        }

        /** Returns the row's slope. It sets what the squares of the net's gradient are multiplied by, for the two statistics of an embedding. */
        private float noteRow(int row, float[][] ofSquares) {
            float label = batch.label(chunk.firstRow() + row);
            double score = scores[chunk.firstRow() + row][0];
            float weight = batch.weight(chunk.firstRow() + row);
            float error = isRegression()
                    ? LabelMoments.error(score - label, deviation)
                    : Loss.LOGISTIC.slope(score, label, 1);
            float slope = weight * error;
            float curvature = formula.kind().curvature(error, weight, batch.sizeOf(chunk.firstRow() + row));
            // A gradient is the slope times the margin's derivative. Where the slope is tiny, it says little about
            // that.
            double least = weight * Math.max(LEAST_ERROR, Math.abs(error));
            double perSquare = curvature / Math.max(Float.MIN_NORMAL, least * least);
            ofSquares[0][row] = Math.min(Float.MAX_VALUE, 1 / weight);
            ofSquares[1][row] = (float) Math.min(Float.MAX_VALUE, perSquare);
            factors.noteRow(row, slope, weight, curvature, (float) (perSquare * slope * slope), sums[row]);
            if (formula.damped()) {
                bias.push(0, 0, slope, slope * error, curvature);
            } else {
                bias.push(0, 0, slope);
            }
            learned++;
            return slope;
        }
    }
}
