package dev.flinkps.ml.internal.nets;

import dev.flinkps.ml.internal.batch.Chunk;
import dev.flinkps.ml.internal.vectors.Vectors;
import java.util.Arrays;
import java.util.List;

/**
 * Runs a {@link Perceptron}. Its first layer has most of the weights, and is a sum over the fields. So each distinct cell is multiplied by its
 * field's part of that layer once, and a row only adds up the results. On the way back, the rows' errors are first added up by cell.
 */
final class FirstLayerByCell implements CellPass {
    /** A chunk of more rows has fewer distinct cells for each. */
    private static final int MOST_ROWS = 1024;

    private static final int FEWEST_ROWS = 16;
    private static final int MOST_VALUES_OF_CELLS = 1 << 23;

    /** So many cells' errors stay in the CPU's cache while they go back through the layer. */
    private static final int CELLS_AT_A_TIME = 256;

    private static final int CELLS_FOR_A_GAIN = 32;

    private final int fields;
    private final int width;
    private final int units;
    private final Net.Pass rest;
    private final UnitValues errorsByUnit;
    private final UnitValues byEmbeddings;
    private float[] tensor = {};

    /** By input, and last for the bias: the weights to each unit, and the gradient by them. */
    private final float[][] weights;

    private float[][] byWeights = {};

    /** By cell: what it adds to the units, and later the sum of its rows' errors. An error ends with its {@link #SQUARES}. */
    private float[][] ofCells = {};

    private float[][] byCells = {};
    private float[][] activations = {};
    private float[][] errors = {};

    FirstLayerByCell(Perceptron net, int fields, int width) {
        this.fields = fields;
        this.width = width;
        units = net.hidden().get(0);
        rest = new Perceptron("", net.hidden().subList(1, net.hidden().size()), net.outputs()).open(1, units);
        weights = new float[fields * width + 1][units];
        errorsByUnit = new UnitValues(units);
        byEmbeddings = new UnitValues(width);
    }

    @Override
    public int rows() {
        return (int) Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, MOST_VALUES_OF_CELLS / ((long) fields * units)));
    }

    @Override
    public void load(List<float[]> tensors) {
        tensor = tensors.get(0);
        for (int input = 0; input < weights.length; input++) {
            float[] row = weights[input];
            for (int unit = 0; unit < units; unit++) {
                row[unit] = tensor[unit * weights.length + input];
            }
        }
        rest.load(tensors.subList(1, tensors.size()));
    }

    @Override
    public void forward(Chunk chunk, float[][] embeddings, float[] outputs, boolean learns) {
        ofCells = Vectors.atLeast(ofCells, chunk.cells(), units + SQUARES);
        for (int cell = 0; cell < chunk.cells(); cell++) {
            Arrays.fill(ofCells[cell], 0);
            if (cell < chunk.inputCells()) {
                multiply(embeddings[cell], chunk.inputOf(cell) * width, ofCells[cell]);
            }
        }
        activations = Vectors.atLeast(activations, chunk.rows(), units);
        for (int row = 0; row < chunk.rows(); row++) {
            System.arraycopy(weights[fields * width], 0, activations[row], 0, units);
            chunk.addCells(row, ofCells, activations[row]);
            Vectors.rectify(activations[row], units);
        }
        rest.forward(activations, chunk.rows(), outputs, learns);
    }

    private void multiply(float[] embedding, int first, float[] sum) {
        int c = 0;
        for (; c + 4 <= width; c += 4) {
            Vectors.addFour(
                    sum,
                    units,
                    embedding[c],
                    weights[first + c],
                    embedding[c + 1],
                    weights[first + c + 1],
                    embedding[c + 2],
                    weights[first + c + 2],
                    embedding[c + 3],
                    weights[first + c + 3]);
        }
        for (; c < width; c++) {
            Vectors.add(sum, units, embedding[c], weights[first + c]);
        }
    }

    @Override
    public float[][] backward(
            Chunk chunk, float[][] embeddings, float[] slopes, float[][] factors, List<float[]> byTensors) {
        errors = Vectors.zeroed(errors, chunk.rows(), units + SQUARES);
        rest.backward(slopes, errors, byTensors.subList(1, byTensors.size()));
        byWeights = Vectors.zeroed(byWeights, weights.length, units);
        for (int row = 0; row < chunk.rows(); row++) {
            float[] error = errors[row];
            Vectors.keepWherePositive(error, activations[row], units);
            float squares = Vectors.squares(error, 0, units);
            error[units] = factors[0][row] * squares;
            error[units + 1] = factors[1][row] * squares;
            Vectors.add(byWeights[fields * width], 1, error);
        }
        byCells = Vectors.zeroed(byCells, chunk.inputCells(), width + SQUARES);
        for (int field = 0; field < fields; field++) {
            int end = chunk.inputStart(field + 1);
            for (int from = chunk.inputStart(field); from < end; from += CELLS_AT_A_TIME) {
                backward(chunk, embeddings, field * width, from, Math.min(end, from + CELLS_AT_A_TIME));
            }
        }
        float[] byTensor = byTensors.get(0);
        for (int input = 0; input < weights.length; input++) {
            float[] row = byWeights[input];
            for (int unit = 0; unit < units; unit++) {
                byTensor[unit * weights.length + input] += row[unit];
            }
        }
        return byCells;
    }

    /** For some cells of the field whose first input this is. */
    private void backward(Chunk chunk, float[][] embeddings, int first, int from, int to) {
        float[][] sums = new float[to - from][];
        for (int i = 0; i < sums.length; i++) {
            // The same few arrays serve all cells, and so stay in the CPU's cache.
            sums[i] = chunk.sumRows(from + i, errors, ofCells[i]);
        }
        float[][] gradients = Arrays.copyOfRange(byCells, from, to);
        addToWeights(Arrays.copyOfRange(embeddings, from, to), sums, first);
        byEmbeddings
                .cleared(sums.length)
                .addProduct(tensor, first, 1, weights.length, errorsByUnit.copying(sums, sums.length));
        byEmbeddings.addTo(gradients);
        float gain = gain(sums, gradients);
        for (int i = 0; i < sums.length; i++) {
            gradients[i][width] = gain * sums[i][units];
            gradients[i][width + 1] = gain * sums[i][units + 1];
        }
    }

    private void addToWeights(float[][] embeddings, float[][] sums, int first) {
        int i = 0;
        for (; i + 4 <= sums.length; i += 4) {
            for (int c = 0; c < width; c++) {
                Vectors.addFour(
                        byWeights[first + c],
                        units,
                        embeddings[i][c],
                        sums[i],
                        embeddings[i + 1][c],
                        sums[i + 1],
                        embeddings[i + 2][c],
                        sums[i + 2],
                        embeddings[i + 3][c],
                        sums[i + 3]);
            }
        }
        for (; i < sums.length; i++) {
            for (int c = 0; c < width; c++) {
                Vectors.add(byWeights[first + c], embeddings[i][c], sums[i]);
            }
        }
    }

    /**
     * How much the squared length of an error grows on its way back to an embedding. Taking each row's error back by itself would cost what adding
     * them up has saved, so the sums stand in for them.
     */
    private float gain(float[][] sums, float[][] gradients) {
        double before = Float.MIN_NORMAL;
        double after = 0;
        for (int i = 0; i < Math.min(CELLS_FOR_A_GAIN, sums.length); i++) {
            before += Vectors.squares(sums[i], 0, units);
            after += Vectors.squares(gradients[i], 0, width);
        }
        return (float) (after / before);
    }

    @Override
    public void close() {}
}
