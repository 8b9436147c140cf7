package dev.flinkps.ml.internal.nets;

import dev.flinkps.ml.internal.batch.Chunk;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Net} over a chunk, from one embedding for each of its cells. */
public interface CellPass extends AutoCloseable {
    /** The rows whose values stay in the CPU's cache while a net takes them. */
    int USUAL_ROWS = 512;

    /** How many weighted sums of squares follow a cell's gradient. */
    int SQUARES = 2;

    static CellPass of(Net net, int fields, int width, @Nullable RowInputs layout) {
        return net instanceof Perceptron perceptron && layout == null
                ? new FirstLayerByCell(perceptron, fields, width)
                : new InputsByRow(net, fields, width, layout);
    }

    /** The most that a chunk may have. */
    int rows();

    void load(List<float[]> tensors);

    /** Writes each row's outputs. It has an embedding for each cell that is of an input. */
    void forward(Chunk chunk, float[][] embeddings, float[] outputs, boolean learns);

    /**
     * Adds to the gradients by the tensors. Returns an array for each cell, with the gradient by its embedding. After that come, for each of the
     * {@link #SQUARES} lists of factors, the sum over the cell's rows of the factor times the squared length of that row's part of the gradient.
     */
    float[][] backward(Chunk chunk, float[][] embeddings, float[] slopes, float[][] factors, List<float[]> byTensors);

    @Override
    void close();
}
