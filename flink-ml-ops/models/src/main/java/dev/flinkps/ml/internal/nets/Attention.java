package dev.flinkps.ml.internal.nets;

import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.table.ParameterTable;
import it.unimi.dsi.fastutil.floats.FloatArrays;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pools one history of each row. A softmax weighs the elements. An element's logit is that of its place, counted from the newest, plus its
 * product with the candidate, plus what a small perceptron makes of the two, as in the Deep Interest Network.
 */
public final class Attention {
    private static final int UNITS = 16;

    /** So many make loops that are long, and stay in the CPU's cache. */
    private static final int PAIRS_AT_A_TIME = 2048;

    /** Adam moves a weight by about its rate in each round, which would be too slow for a logit. */
    private static final float PLACE_GAIN = 4;

    /** The elements of all rows, row after row and oldest first. Those of a row lie from its start to that of the next.
     *
     * @param areShared whether all rows have the same history, of which only the first row's embeddings are given
     */
    public record Elements(int rows, int[] starts, float[][] embeddings, boolean areShared) {
        int count() {
            return starts[rows];
        }
    }

    private final int width;
    private final @Nullable UnitPass perceptron;
    private final UnitValues byCandidates;
    private final float[] candidate;
    private final float[] sum;
    private final float[] byCandidate;
    private float[] places = {};
    private float[] weights = {};
    private float[] byLogits = {};

    /** By element: its embedding, the candidate's, and their product. */
    private float[][] pairs = {};

    private float[][] byPairs = {};

    public Attention(int width, Pooling pooling) {
        this.width = width;
        perceptron = pooling == Pooling.ATTENTION
                ? new UnitPass(3 * width, 1, perceptron("").layers(3 * width))
                : null;
        byCandidates = new UnitValues(3 * width);
        candidate = new float[width];
        sum = new float[width];
        byCandidate = new float[width];
    }

    private static Perceptron perceptron(String prefix) {
        return new Perceptron(prefix, List.of(UNITS), 1);
    }

    public static List<ParameterTable> tensors(String prefix, int length, int width, Pooling pooling) {
        return Stream.concat(
                        Stream.of(ParameterTable.dense(prefix + "places", 1, length)),
                        pooling == Pooling.ATTENTION ? perceptron(prefix).tensors(3, width).stream() : Stream.empty())
                .toList();
    }

    public void load(List<float[]> tensors) {
        places = tensors.get(0);
        if (perceptron != null) {
            perceptron.load(tensors.subList(1, tensors.size()));
        }
    }

    /** What the last {@link #forward} has multiplied an element by. */
    public float weightOf(int element) {
        return weights[element];
    }

    /** The weights of a row add up to this, so that each element of a long history still has a say. */
    private static float totalOf(int elements) {
        return (float) Math.sqrt(elements);
    }

    /** In each row's inputs, which have the candidate, it writes the pooled history from {@code at} on, and after that its product with the candidate. */
    public void forward(Elements all, float[][] inputs, int candidateAt, int at, boolean learns) {
        weights = FloatArrays.grow(weights, all.count());
        Arrays.fill(weights, 0);
        if (perceptron != null && all.areShared) {
            attendByElement(all, inputs, candidateAt, perceptron);
        } else if (perceptron != null && all.count() > 0) {
            attend(all, inputs, candidateAt, perceptron, learns);
        }
        for (int row = 0; row < all.rows; row++) {
            int from = all.starts[row];
            int to = all.starts[row + 1];
            for (int element = from; element < to; element++) {
                weights[element] += PLACE_GAIN * places[to - 1 - element];
            }
            Vectors.softmax(weights, from, to);
            Arrays.fill(sum, 0);
            float total = totalOf(to - from);
            for (int element = from; element < to; element++) {
                weights[element] *= total;
                Vectors.add(sum, weights[element], all.embeddings[all.areShared ? element - from : element]);
            }
            for (int c = 0; c < width; c++) {
                inputs[row][at + c] = sum[c];
                inputs[row][at + width + c] = sum[c] * inputs[row][candidateAt + c];
            }
        }
    }

    private void attend(Elements all, float[][] inputs, int candidateAt, Net.Pass net, boolean learns) {
        pairs = Vectors.atLeast(pairs, all.count(), 3 * width);
        byLogits = FloatArrays.grow(byLogits, all.count());
        for (int row = 0; row < all.rows; row++) {
            System.arraycopy(inputs[row], candidateAt, candidate, 0, width);
            for (int element = all.starts[row]; element < all.starts[row + 1]; element++) {
                float[] own = all.embeddings[element];
                float[] pair = pairs[element];
                System.arraycopy(own, 0, pair, 0, width);
                System.arraycopy(candidate, 0, pair, width, width);
                float product = 0;
                for (int c = 0; c < width; c++) {
                    pair[2 * width + c] = own[c] * candidate[c];
                    product += own[c] * candidate[c];
                }
                weights[element] = product;
            }
        }
        net.forward(pairs, all.count(), byLogits, learns);
        Vectors.add(weights, all.count(), 1, byLogits);
    }

    /** The same values for a shared history. It pairs a few elements with all candidates at a time, and so has nothing to transpose. */
    private void attendByElement(Elements all, float[][] inputs, int candidateAt, UnitPass net) {
        int rows = all.rows;
        int length = all.starts[1];
        int step = Math.min(length, Math.max(1, PAIRS_AT_A_TIME / rows));
        byCandidates.sized(step * rows);
        for (int c = 0; c < width; c++) {
            float[] values = byCandidates.unit(width + c);
            for (int row = 0; row < rows; row++) {
                values[row] = inputs[row][candidateAt + c];
            }
            for (int copy = 1; copy < step; copy++) {
                System.arraycopy(values, 0, values, copy * rows, rows);
            }
        }
        byLogits = FloatArrays.grow(byLogits, step * rows);
        for (int first = 0; first < length; first += step) {
            int count = Math.min(step, length - first) * rows;
            Arrays.fill(byLogits, 0, count, 0);
            for (int c = 0; c < width; c++) {
                for (int at = 0; at < count; at += rows) {
                    Arrays.fill(byCandidates.unit(c), at, at + rows, all.embeddings[first + at / rows][c]);
                }
                multiply(
                        byCandidates.unit(c),
                        byCandidates.unit(width + c),
                        byCandidates.unit(2 * width + c),
                        byLogits,
                        count);
            }
            float[] learned = net.forward(byCandidates.sized(count)).unit(0);
            for (int element = first, at = 0; at < count; element++) {
                for (int row = 0; row < rows; row++, at++) {
                    weights[row * length + element] = byLogits[at] + learned[at];
                }
            }
        }
    }

    private static void multiply(float[] one, float[] other, float[] products, float[] sums, int count) {
        for (int i = 0; i < count; i++) {
            float product = one[i] * other[i];
            products[i] = product;
            sums[i] += product;
        }
    }

    /** Sets the gradient by each element, and adds to those by the candidates and by the tensors. */
    public void backward(
            Elements all,
            float[][] inputs,
            int candidateAt,
            int at,
            float[][] byInputs,
            float[][] byElements,
            List<float[]> byTensors) {
        byLogits = FloatArrays.grow(byLogits, all.count());
        for (int row = 0; row < all.rows; row++) {
            float[] input = inputs[row];
            float[] byInput = byInputs[row];
            float ofPooled = 0;
            for (int c = 0; c < width; c++) {
                sum[c] = byInput[at + c] + byInput[at + width + c] * input[candidateAt + c];
                byInput[candidateAt + c] += byInput[at + width + c] * input[at + c];
                ofPooled += sum[c] * input[at + c];
            }
            int to = all.starts[row + 1];
            float mean = ofPooled / totalOf(Math.max(1, to - all.starts[row]));
            for (int element = all.starts[row]; element < to; element++) {
                Arrays.fill(byElements[element], 0);
                Vectors.add(byElements[element], weights[element], sum);
                byLogits[element] = weights[element] * (Vectors.dot(sum, all.embeddings[element]) - mean);
                byTensors.get(0)[to - 1 - element] += PLACE_GAIN * byLogits[element];
            }
        }
        if (perceptron != null && all.count() > 0) {
            byPairs = Vectors.zeroed(byPairs, all.count(), 3 * width);
            perceptron.backward(byLogits, byPairs, byTensors.subList(1, byTensors.size()));
            for (int row = 0; row < all.rows; row++) {
                unpair(all, row, byInputs[row], candidateAt, byElements);
            }
        }
    }

    private void unpair(Elements all, int row, float[] byInput, int candidateAt, float[][] byElements) {
        Arrays.fill(byCandidate, 0);
        for (int element = all.starts[row]; element < all.starts[row + 1]; element++) {
            float[] pair = pairs[element];
            float[] byPair = byPairs[element];
            float[] byOwn = byElements[element];
            for (int c = 0; c < width; c++) {
                float byProduct = byPair[2 * width + c] + byLogits[element];
                byOwn[c] += byPair[c] + byProduct * pair[width + c];
                byCandidate[c] += byPair[width + c] + byProduct * pair[c];
            }
        }
        for (int c = 0; c < width; c++) {
            byInput[candidateAt + c] += byCandidate[c];
        }
    }
}
