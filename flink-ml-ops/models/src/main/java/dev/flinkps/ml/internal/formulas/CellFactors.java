package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.Chunk;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.doubles.DoubleArrays;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The weights and the factors of a chunk's cells: their part of each margin, and the gradient by them. A row of the table is a weight for each margin, and then
 * the factors. A feature's <em>term</em> is its factors times its value. The pairs of a factorization machine are the products of all terms.
 */
final class CellFactors {
    /**
     * What is pushed besides the gradient.
     *
     * @param l2 each example's loss gains half this times the squares of its terms
     * @param damped whether to push the columns that {@link Damped} takes
     * @param scaled whether to push those of {@link Scaled}. Otherwise values are {@linkplain EmbeddingFormula#squashed squashed}
     */
    record Rules(int weights, int rank, boolean hasPairs, double l2, boolean damped, boolean scaled) {}

    // The numbers that a row adds to each of its cells, for their factors. Then come three for each weight,
    // and then the sum of the row's terms, times each of the first three.
    private static final int SLOPE = 0;
    private static final int SQUARE = 1;
    private static final int BEND = 2;
    private static final int WEIGHT = 3;
    private static final int COUNT = 4;
    private static final int SQUARE_TIMES_LENGTH = 5;
    private static final int BEND_TIMES_LENGTH = 6;
    private static final int NUMBERS = 7;
    private static final int OF_WEIGHT = 3;

    private final Rules rules;
    private final int weights;
    private final int rank;
    private final int sumsAt;

    /** The inputs whose cells it leaves to {@link Histories}. */
    private final BitSet leftOut;

    private final float[] read;
    private final float[] factors;
    private final float[] pushed;
    private final float[] pairs;
    private final float[] room;

    /** The sums of the cell that is being pushed. */
    private float[] ofCell;

    /** By cell: the sum of its terms, and what its own pairs and then its weights add to the margins. */
    private float[][] pooled = {};

    private double[] margins = {};
    private float[][] ofRows = {};

    CellFactors(Rules rules, BitSet leftOut) {
        this.rules = rules;
        this.leftOut = leftOut;
        weights = rules.weights;
        rank = rules.rank;
        sumsAt = NUMBERS + OF_WEIGHT * weights;
        read = new float[weights + rank];
        factors = new float[rank];
        pairs = new float[rules.hasPairs ? rank : 0];
        pushed = new float[weights + rank + (rules.damped ? (weights + Math.min(1, rank)) * Damped.STATISTICS : 0)];
        room = new float[sumsAt + (!rules.hasPairs ? 0 : rules.damped ? 3 * rank : rank)];
        ofCell = room;
    }

    private int endOf(Chunk chunk, int cell) {
        return leftOut.get(chunk.inputOf(cell)) ? chunk.start(cell) : chunk.end(cell);
    }

    private float valueOf(Chunk chunk, int feature) {
        float value = chunk.batch().value(feature);
        return rules.scaled ? value : EmbeddingFormula.squashed(value);
    }

    /** Reads the feature's row, and its {@link #factors}. */
    private void read(Rows table, int feature) {
        table.read(feature, read);
        System.arraycopy(read, weights, factors, 0, rank);
    }

    /** Returns the sum of each cell's terms, which the caller may change once it has the margins. */
    float[][] load(Chunk chunk, Rows table) {
        pooled = Vectors.zeroed(pooled, chunk.cells(), rank);
        margins = DoubleArrays.grow(margins, chunk.cells() * (1 + weights));
        Arrays.fill(margins, 0, chunk.cells() * (1 + weights), 0);
        for (int cell = 0, at = 0; cell < chunk.cells(); cell++, at += 1 + weights) {
            for (int first = chunk.start(cell), end = endOf(chunk, cell), feature = first; feature < end; feature++) {
                read(table, feature);
                float value = valueOf(chunk, feature);
                for (int weight = 0; weight < weights; weight++) {
                    margins[at + 1 + weight] += (double) read[weight] * value;
                }
                if (rules.hasPairs && feature > first) {
                    margins[at] += (double) value * Vectors.dot(factors, pooled[cell]);
                }
                Vectors.add(pooled[cell], value, factors);
            }
        }
        return pooled;
    }

    /** What the weights add to one of a row's margins. */
    double weighted(Chunk chunk, int row, int weight) {
        double margin = 0;
        for (int place = chunk.rowStart(row); place < chunk.rowStart(row + 1); place++) {
            margin += margins[chunk.cellAt(place) * (1 + weights) + 1 + weight];
        }
        return margin;
    }

    /** The sum of a row's pairs. It sets {@code sum} to the sum of the row's terms. */
    double pairs(Chunk chunk, int row, float[] sum) {
        Arrays.fill(sum, 0);
        Arrays.fill(pairs, 0);
        double margin = 0;
        for (int place = chunk.rowStart(row); place < chunk.rowStart(row + 1); place++) {
            margin += margins[chunk.cellAt(place) * (1 + weights)];
            addPairs(pooled[chunk.cellAt(place)], sum);
        }
        for (float pair : pairs) {
            margin += pair;
        }
        return margin;
    }

    /** Unlike the square of the sum less the squares, this loses nothing beside one large term. */
    private void addPairs(float[] cell, float[] sum) {
        for (int c = 0; c < pairs.length; c++) {
            pairs[c] = Math.fma(cell[c], sum[c], pairs[c]);
            sum[c] += cell[c];
        }
    }

    /** Starts the way back, with no row learned. */
    void clearRows(Chunk chunk) {
        ofRows = Vectors.zeroed(ofRows, chunk.rows(), ofCell.length);
    }

    /**
     * Notes a row that is learned.
     *
     * @param slope by the row's pairs
     * @param bend what the mean square of the margin's derivatives by the factors is multiplied by, for the curvature along those
     * @param sum as {@link #pairs} gave it
     */
    void noteRow(int row, float slope, float weight, float bend, float[] sum) {
        float[] numbers = ofRows[row];
        numbers[SLOPE] = slope;
        numbers[SQUARE] = slope * (slope / weight);
        numbers[BEND] = bend;

        numbers[WEIGHT] = weight;
        numbers[COUNT] = 1;
        if (rules.hasPairs) {
            float length = Vectors.squares(sum, 0, rank);
            numbers[SQUARE_TIMES_LENGTH] = numbers[SQUARE] * length;
            numbers[BEND_TIMES_LENGTH] = bend * length;
            for (int factor = SLOPE, at = sumsAt; at < numbers.length; factor++, at += rank) {
                for (int c = 0; c < rank; c++) {
                    numbers[at + c] = numbers[factor] * sum[c];
                }
            }
        }
    }

    /** Notes the slope by one margin of such a row, and the curvature along a weight of that margin. */
    void noteMargin(int row, int margin, float slope, float weight, float curvature) {
        int at = NUMBERS + OF_WEIGHT * margin;
        ofRows[row][at] = slope;
        ofRows[row][at + 1] = slope * (slope / weight);
        ofRows[row][at + 2] = curvature;
    }

    /** Pushes to the features of the rows that were noted. A net's gradients are by the sum of a cell's terms, as {@link CellPass} lays them out. */
    void push(Chunk chunk, Rows table, float @Nullable [][] ofNet) {
        for (int cell = 0; cell < chunk.cells(); cell++) {
            ofCell = chunk.sumRows(cell, ofRows, room);
            float[] net = ofNet != null && cell < chunk.inputCells() ? ofNet[cell] : null;
            for (int feature = chunk.start(cell), end = endOf(chunk, cell);
                    ofCell[COUNT] > 0 && feature < end;
                    feature++) {
                read(table, feature);
                float value = valueOf(chunk, feature);
                setGradient(value, net);
                if (rules.damped && rank > 0) {
                    setStatistics(value, net);
                }
                table.push(feature, pushed);
                if (rules.scaled) {
                    Scaled.pushSizes(table, feature, pushed.length, ofCell[COUNT], value, 1);
                }
            }
        }
    }

    private void setGradient(float value, float @Nullable [] net) {
        // A term is in a pair with all of the row's sum but itself.
        float own = value * (float) (ofCell[WEIGHT] * rules.l2 - (rules.hasPairs ? ofCell[SLOPE] : 0));
        for (int weight = 0, at = NUMBERS; weight < weights; weight++, at += OF_WEIGHT) {
            pushed[weight] = ofCell[at] * value;
            if (rules.damped) {
                pushed[weights + rank + Damped.STATISTICS * weight] =
                        (float) (ofCell[at + 1] * ((double) value * value));
                pushed[weights + rank + Damped.STATISTICS * weight + 1] =
                        (float) (ofCell[at + 2] * ((double) value * value));
            }
        }
        for (int c = 0; c < rank; c++) {
            pushed[weights + c] =
                    value * (own * factors[c] + (rules.hasPairs ? ofCell[sumsAt + c] : 0) + (net == null ? 0 : net[c]));
        }
    }

    private void setStatistics(float value, float @Nullable [] net) {
        double squared = (double) value * value;
        double length = squared * Vectors.squares(factors, 0, rank);
        double squares = ofCell[WEIGHT] * rules.l2 * rules.l2 * length + (net == null ? 0 : net[rank]);
        double bends = net == null ? 0 : net[rank + 1];
        if (rules.hasPairs) {
            float withSquares = 0;
            float withBends = 0;
            for (int c = 0; c < rank; c++) {
                withSquares = Math.fma(factors[c], ofCell[sumsAt + rank + c], withSquares);
                withBends = Math.fma(factors[c], ofCell[sumsAt + 2 * rank + c], withBends);
            }
            squares += Math.max(0, ofCell[SQUARE_TIMES_LENGTH] - 2.0 * value * withSquares + ofCell[SQUARE] * length);
            bends += Math.max(0, ofCell[BEND_TIMES_LENGTH] - 2.0 * value * withBends + ofCell[BEND] * length);
        }

        // The pairs, the net and the penalty were squared one by one. Where they agree, the square of their sum gives
        // the better bound.
        pushed[pushed.length - 2] =
                (float) Math.max(squared * squares, Vectors.squares(pushed, weights, weights + rank) / ofCell[WEIGHT])
                        / rank;
        // The penalty's curvature counts twice, so that the usual damping of a half never takes a factor past zero.
        pushed[pushed.length - 1] = (float) (squared * (bends / rank + 2 * ofCell[WEIGHT] * rules.l2));
    }
}
