package dev.flinkps.ml.internal.nets;

import dev.flinkps.ml.internal.batch.Chunk;
import dev.flinkps.ml.internal.vectors.Vectors;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** For a net that needs each example's embeddings end to end, as one with products of them does. */
final class InputsByRow implements CellPass {
    private final Net.Pass net;
    private final int width;
    private final int inputWidth;
    private final @Nullable RowInputs layout;

    /** Where each input starts. */
    private final int[] starts;

    private float[][] inputs = {};
    private float[][] byInputs = {};
    private float[][] byCells = {};

    InputsByRow(Net net, int fields, int width, @Nullable RowInputs layout) {
        int slots = layout == null ? fields : layout.slots();
        this.net = net.open(slots, width);
        this.width = width;
        this.layout = layout;
        inputWidth = slots * width;
        starts = IntStream.range(0, fields)
                .map(input -> width * (layout == null ? input : layout.slotOf(input)))
                .toArray();
    }

    @Override
    public int rows() {
        return layout == null ? USUAL_ROWS : layout.rows();
    }

    @Override
    public void load(List<float[]> tensors) {
        net.load(tensors);
    }

    @Override
    public void forward(Chunk chunk, float[][] embeddings, float[] outputs, boolean learns) {
        inputs = Vectors.zeroed(inputs, chunk.rows(), inputWidth);
        for (int row = 0; row < chunk.rows(); row++) {
            for (int place = chunk.rowStart(row); place < chunk.rowStart(row + 1); place++) {
                int cell = chunk.cellAt(place);
                if (cell < chunk.inputCells()) {
                    System.arraycopy(embeddings[cell], 0, inputs[row], starts[chunk.inputOf(cell)], width);
                }
            }
        }
        if (layout != null) {
            layout.fill(chunk, inputs, learns);
        }
        net.forward(inputs, chunk.rows(), outputs, learns);
    }

    @Override
    public float[][] backward(
            Chunk chunk, float[][] embeddings, float[] slopes, float[][] factors, List<float[]> byTensors) {
        byInputs = Vectors.zeroed(byInputs, chunk.rows(), inputWidth);
        net.backward(slopes, byInputs, byTensors);
        if (layout != null) {
            layout.takeBack(chunk, inputs, byInputs, factors);
        }
        byCells = Vectors.zeroed(byCells, chunk.inputCells(), width + SQUARES);
        for (int row = 0; row < chunk.rows(); row++) {
            for (int place = chunk.rowStart(row); place < chunk.rowStart(row + 1); place++) {
                int cell = chunk.cellAt(place);
                if (cell < chunk.inputCells()) {
                    add(byCells[cell], byInputs[row], starts[chunk.inputOf(cell)], factors[0][row], factors[1][row]);
                }
            }
        }
        return byCells;
    }

    private void add(float[] byCell, float[] byInput, int start, float first, float second) {
        for (int c = 0; c < width; c++) {
            byCell[c] += byInput[start + c];
        }
        float squares = Vectors.squares(byInput, start, start + width);
        byCell[width] += first * squares;
        byCell[width + 1] += second * squares;
    }

    @Override
    public void close() {
        net.close();
    }
}
