package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.Chunk;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.nets.CellPass;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.LabelMoments;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Runs an {@link EmbeddingFormula} over a batch: pools each cell's embeddings, runs the net, and takes the gradients back. */
final class EmbeddingPass implements Formula.Pass {
    private static final float LEAST_ERROR = 0.01f;

    private final EmbeddingFormula formula;
    private final int width;
    private final int margins;
    private final int netOutputs;
    private final @Nullable Histories histories;
    private final @Nullable CellPass net;
    private final CellFactors factors;
    private final Chunk chunk;

    /** By row of the chunk: the sum of its embeddings, where the model has pairs. */
    private float[][] sums = {};

    EmbeddingPass(EmbeddingFormula formula) {
        this.formula = formula;
        Inputs inputs = formula.inputs();
        width = inputs.width();
        margins = formula.outputs().margins();
        netOutputs = formula.netOutputs();
        histories = inputs.histories().isEmpty() ? null : new Histories(formula);
        Net dense = formula.net();
        net = dense == null ? null : CellPass.of(dense, inputs.fields().size(), width, histories);
        factors = new CellFactors(
                new CellFactors.Rules(margins, width, formula.hasPairs(), formula.l2(), formula.damped(), false),
                inputs.placesOfHistories());
        chunk = new Chunk(inputs.fields().size(), inputs.fields()::placeOf);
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
        private final Rows features;
        private final Rows bias;
        private final List<List<Tensor>> pieces;
        private final List<float[]> values;
        private final List<float[]> byTensors;
        private final float[] gains;
        private final float[] byGains;
        private final double[] moments;
        private final double[][] scores;

        /** For the row that is being learned, by margin. */
        private final float[] errors = new float[margins];

        private final float[] bends = new float[margins];
        private final float[] byBias = new float[margins * (formula.damped() ? 1 + Damped.STATISTICS : 1)];

        /** By row of the chunk: its margins, and the number that they all take a share of. */
        private double[][] ofRows = {};

        private double[] common = {};
        private int learned;

        Run(ColumnBatch batch, Rows[] rows, boolean learns) {
            this.batch = batch;
            this.rows = rows;
            this.learns = learns;
            features = RankedRows.of(formula, batch, rows);
            bias = rows[rows.length - 1];
            scores = new double[batch.rows()][];
            moments = formula.outputs().momentsIn(rows[rows.length - 2]);
            pieces = formula.piecesIn(rows);
            values = formula.valuesOf(pieces);
            byTensors = values.stream()
                    .map(tensor -> new float[learns ? tensor.length : 0])
                    .toList();
            gains = formula.gainsAmong(values);
            byGains = formula.gainsAmong(byTensors);
        }

        double[][] run() {
            int ofNet = formula.netTensors();
            if (net != null) {
                net.load(values.subList(0, ofNet));
            }
            if (histories != null) {
                histories.load(features, values.subList(ofNet, values.size()), byTensors.subList(ofNet, values.size()));
            }
            int most = net == null ? CellPass.USUAL_ROWS : net.rows();
            for (int from = 0; from < scores.length; from += most) {
                chunk.fill(batch, from, Math.min(most, scores.length - from));
                runChunk();
            }
            if (learns) {
                pushShared();
            }
            return scores;
        }

        private void pushShared() {
            for (int i = 0; i < pieces.size(); i++) {
                formula.tensors().get(i).push(byTensors.get(i), pieces.get(i));
                if (formula.damped()) {
                    pieces.get(i).forEach(piece -> piece.pushExtra(0, learned));
                }
            }
            for (HeadOutput head : formula.outputs().heads()) {
                double[] labels = Outputs.measured(batch, head);
                if (labels.length > 0) {
                    LabelMoments.push(labels, rows[rows.length - 2], head.number());
                }
            }
        }

        private void runChunk() {
            float[][] embeddings = factors.load(chunk, features);
            sums = Vectors.atLeast(sums, chunk.rows(), formula.hasPairs() ? width : 0);
            common = new double[chunk.rows()];
            for (int row = 0; formula.hasPairs() && row < chunk.rows(); row++) {
                common[row] = factors.pairs(chunk, row, sums[row]);
            }
            float[] outputs = new float[chunk.rows() * netOutputs];
            if (net != null) {
                applyShares(embeddings);
                net.forward(chunk, embeddings, outputs, learns);
            }
            ofRows = new double[chunk.rows()][];
            for (int row = 0; row < chunk.rows(); row++) {
                common[row] +=
                        (netOutputs == 1 ? outputs[row] : 0.0) + (histories == null ? 0 : histories.matches[row]);
                double[] own = new double[margins];
                for (int margin = 0; margin < margins; margin++) {
                    own[margin] = bias.value(0, margin)
                            + factors.weighted(chunk, row, margin)
                            + gains[margin] * common[row]
                            + (netOutputs > 1 ? outputs[row * margins + margin] : 0);
                }
                ofRows[row] = own;
                scores[chunk.firstRow() + row] = formula.outputs().scoresOf(own, moments);
            }
            if (learns) {
                learnChunk(embeddings);
            }
        }

        private void learnChunk(float[][] embeddings) {
            float[] slopes = new float[chunk.rows() * netOutputs];
            float[][] ofSquares = new float[CellPass.SQUARES][chunk.rows()];
            factors.clearRows(chunk);
            for (int row = 0; row < chunk.rows(); row++) {
                if (batch.isLearned(chunk.firstRow() + row)) {
                    findErrors(row);
                    noteRow(row, slopes, ofSquares);
                }
            }
            float[][] ofNet = net == null
                    ? null
                    : net.backward(chunk, embeddings, slopes, ofSquares, byTensors.subList(0, formula.netTensors()));
            if (ofNet != null) {
                applyShares(ofNet);
            }
            factors.push(chunk, features, ofNet);
        }

        private void findErrors(int row) {
            int at = chunk.firstRow() + row;
            Arrays.fill(errors, 0);
            Arrays.fill(bends, 0);
            List<HeadOutput> heads = formula.outputs().heads();
            for (int head = heads.size() - 1; head >= 0; head--) {
                heads.get(head).learn(ofRows[row], scores[at], batch.example(at), errors, bends);
            }
        }

        /** Sets the slopes by the net's outputs, and what the squares of the net's gradient are multiplied by, for the two statistics of an embedding. */
        private void noteRow(int row, float[] slopes, float[][] ofSquares) {
            float weight = batch.weight(chunk.firstRow() + row);
            // All of the example's rows step at once, as Loss.curvature has it. A history counts as one.
            int together = batch.sizeOf(chunk.firstRow() + row) + 1 - (histories == null ? 0 : histories.surplus[row]);
            float byCommon = 0;
            double curvatures = 0;
            double squares = 0;
            for (int margin = 0; margin < margins; margin++) {
                float slope = weight * errors[margin];
                float curvature = weight * bends[margin] * together;
                factors.noteMargin(row, margin, slope, weight, curvature);
                byBias[margin] = slope;
                if (formula.damped()) {
                    byBias[margins + Damped.STATISTICS * margin] = slope * errors[margin];
                    byBias[margins + Damped.STATISTICS * margin + 1] = curvature;
                }
                if (netOutputs > 1) {
                    slopes[row * margins + margin] = slope;
                }
                byCommon += gains[margin] * slope;
                byGains[margin] += (float) (slope * common[row]);
                // A gradient is the slope times the margin's derivative. Where the slope is tiny, it says little about
                // that.
                double least = bends[margin] == 0 ? 0 : weight * Math.max(LEAST_ERROR, Math.abs(errors[margin]));
                curvatures += curvature;
                squares += least * least;
            }
            double perSquare = curvatures / Math.max(Float.MIN_NORMAL, squares);
            ofSquares[0][row] = Math.min(Float.MAX_VALUE, 1 / weight);
            ofSquares[1][row] = (float) Math.min(Float.MAX_VALUE, perSquare);
            factors.noteRow(row, byCommon, weight, (float) (perSquare * byCommon * byCommon), sums[row]);
            if (netOutputs == 1) {
                slopes[row] = byCommon;
            }
            if (histories != null) {
                histories.slopes[row] = byCommon;
            }
            bias.push(0, byBias);
            learned++;
        }
    }
}
