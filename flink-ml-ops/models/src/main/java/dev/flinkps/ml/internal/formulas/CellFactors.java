package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.Chunk;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.doubles.DoubleArrays;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The weights and the factors of a chunk's cells: their part of each margin, and the gradient by them. A row of the table is a weight and then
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
    record Rules(int rank, boolean hasPairs, double l2, boolean damped, boolean scaled) {}

    // The numbers that a row adds to each of its cells. The sum of the row's terms follows, times each of the first
    // three.
    private static final int SLOPE = 0;
    private static final int SQUARE = 1;
    private static final int BEND = 2;
    private static final int CURVATURE = 3;
    private static final int WEIGHT = 4;
    private static final int COUNT = 5;
    private static final int SQUARE_TIMES_LENGTH = 6;
    private static final int BEND_TIMES_LENGTH = 7;
    private static final int NUMBERS = 8;

    private final Rules rules;
    private final int rank;
    private final float[] read;
    private final float[] factors;
    private final float[] pushed;
    private final float[] pairs;
    private final float[] room;

    /** The sums of the cell that is being pushed. */
    private float[] ofCell;

    /** By cell: the sum of its terms, and what its weights and its own pairs add to a margin. */
    private float[][] pooled = {};

    private double[] margins = {};
    private float[][] ofRows = {};

    CellFactors(Rules rules) {
        this.rules = rules;
        rank = rules.rank;
        read = new float[1 + rank];
        factors = new float[rank];
        pairs = new float[rules.hasPairs ? rank : 0];
        pushed = new float[1 + rank + (rules.damped ? 2 * Damped.STATISTICS : 0)];
        room = new float[NUMBERS + (!rules.hasPairs ? 0 : rules.damped ? 3 * rank : rank)];
        ofCell = room;
    }

    private float valueOf(Chunk chunk, int feature) {
        float value = chunk.batch().value(feature);
        return rules.scaled ? value : EmbeddingFormula.squashed(value);
    }

    /** Reads the feature's row, and its {@link #factors}. */
    private void read(Rows table, int feature) {
        table.read(feature, read);
        System.arraycopy(read, 1, factors, 0, rank);
    }

    /** Returns the sum of each cell's terms, which the caller may change once it has the margins. */
    float[][] load(Chunk chunk, Rows table) {
        pooled = Vectors.zeroed(pooled, chunk.cells(), rank);
        margins = DoubleArrays.grow(margins, chunk.cells());
        for (int cell = 0; cell < chunk.cells(); cell++) {
            double margin = 0;
            for (int first = chunk.start(cell), feature = first; feature < chunk.end(cell); feature++) {
                read(table, feature);
                float value = valueOf(chunk, feature);
                margin += (double) read[0] * value;
                if (rules.hasPairs && feature > first) {
                    margin += (double) value * Vectors.dot(factors, pooled[cell]);
                }
                Vectors.add(pooled[cell], value, factors);
            }
            margins[cell] = margin;
        }
        return pooled;
    }

    /** What the weights and the pairs add to a row's margin. With pairs, it sets {@code sum} to the sum of the row's terms. */
    double margin(Chunk chunk, int row, float[] sum) {
        Arrays.fill(sum, 0);
        Arrays.fill(pairs, 0);
        double margin = 0;
        for (int place = chunk.rowStart(row); place < chunk.rowStart(row + 1); place++) {
            margin += margins[chunk.cellAt(place)];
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
     * @param curvature along a weight
     * @param bend what the mean square of the margin's derivatives by the factors is multiplied by, for the curvature along those
     * @param sum as {@link #margin} gave it
     */
    void noteRow(int row, float slope, float weight, float curvature, float bend, float[] sum) {
        float[] numbers = ofRows[row];
        numbers[SLOPE] = slope;
        numbers[SQUARE] = slope * (slope / weight);
        numbers[BEND] = bend;
        numbers[CURVATURE] = curvature;
        numbers[WEIGHT] = weight;
        numbers[COUNT] = 1;
        if (rules.hasPairs) {
            float length = Vectors.squares(sum, 0, rank);
            numbers[SQUARE_TIMES_LENGTH] = numbers[SQUARE] * length;
            numbers[BEND_TIMES_LENGTH] = bend * length;
            for (int factor = SLOPE, at = NUMBERS; at < numbers.length; factor++, at += rank) {
                for (int c = 0; c < rank; c++) {
                    numbers[at + c] = numbers[factor] * sum[c];
                }
            }
        }
    }

    /** Pushes to the features of the rows that were noted. A net's gradients are by the sum of a cell's terms, as {@link CellPass} lays them out. */
    void push(Chunk chunk, Rows table, float @Nullable [][] ofNet) {
        for (int cell = 0; cell < chunk.cells(); cell++) {
            ofCell = chunk.sumRows(cell, ofRows, room);
            float[] net = ofNet != null && cell < chunk.inputCells() ? ofNet[cell] : null;
            for (int feature = chunk.start(cell); ofCell[COUNT] > 0 && feature < chunk.end(cell); feature++) {
                read(table, feature);
                float value = valueOf(chunk, feature);
                setGradient(value, net);
                if (rules.damped) {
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
        pushed[0] = ofCell[SLOPE] * value;
        for (int c = 0; c < rank; c++) {
            pushed[1 + c] = value
                    * (own * factors[c] + (rules.hasPairs ? ofCell[NUMBERS + c] : 0) + (net == null ? 0 : net[c]));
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
                withSquares = Math.fma(factors[c], ofCell[NUMBERS + rank + c], withSquares);
                withBends = Math.fma(factors[c], ofCell[NUMBERS + 2 * rank + c], withBends);
            }
            squares += Math.max(0, ofCell[SQUARE_TIMES_LENGTH] - 2.0 * value * withSquares + ofCell[SQUARE] * length);
            bends += Math.max(0, ofCell[BEND_TIMES_LENGTH] - 2.0 * value * withBends + ofCell[BEND] * length);
        }
        pushed[1 + rank] = (float) (ofCell[SQUARE] * squared);
        pushed[2 + rank] = (float) (ofCell[CURVATURE] * squared);
        // The pairs, the net and the penalty were squared one by one. Where they agree, the square of their sum gives
        // the better bound.
        pushed[3 + rank] =
                (float) Math.max(squared * squares, Vectors.squares(pushed, 1, 1 + rank) / ofCell[WEIGHT]) / rank;
        // The penalty's curvature counts twice, so that the usual damping of a half never takes a factor past zero.
        pushed[4 + rank] = (float) (squared * (bends / rank + 2 * ofCell[WEIGHT] * rules.l2));
    }
}
