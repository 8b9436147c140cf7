package dev.flinkps.ml.learn;

import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.util.Arrays;

/** One affine layer in a pass. Its tensor has a row for each output: the weights of the inputs, and then the bias. */
final class Layer {
    private final int inputs;
    private final int outputs;
    private final boolean rectifies;
    private final Vectors vectors;
    private final float[][] byInput;
    private final float[] bias;

    private float[] tensor = {};
    /** Only learning needs the weights this way round. */
    private float[][] byOutput = {};

    private boolean hasByOutput;
    private float[][] in = {};
    private float[][] out = {};
    private float[][] slopes = {};
    private int count;

    Layer(int inputs, int outputs, boolean rectifies) {
        this.inputs = inputs;
        this.outputs = outputs;
        this.rectifies = rectifies;
        vectors = new Vectors(Math.max(EmbeddingPass.CHUNK, Math.max(inputs, outputs)));
        byInput = new float[inputs][outputs];
        bias = new float[outputs];
    }

    /** The biases start at zero. */
    static ParameterTable tensor(String name, int inputs, int outputs, Initializer weights) {
        ParameterTable table = ParameterTable.dense(name, outputs, inputs + 1);
        long width = table.width();
        return table.initializedBy((block, column, random) ->
                (block * width + column) % (inputs + 1) == inputs ? 0 : weights.value(block, column, random));
    }

    void load(float[] values) {
        tensor = values;
        hasByOutput = false;
        for (int input = 0; input <= inputs; input++) {
            float[] row = input < inputs ? byInput[input] : bias;
            for (int output = 0; output < outputs; output++) {
                row[output] = values[output * (inputs + 1) + input];
            }
        }
    }

    /** The result is valid until the next call. */
    float[][] forward(float[][] rows, int examples) {
        in = rows;
        count = examples;
        out = Vectors.atLeast(out, count, outputs);
        for (int example = 0; example < count; example++) {
            float[] row = out[example];
            if (outputs == 1) {
                row[0] = bias[0] + Vectors.dot(in[example], tensor);
            } else {
                System.arraycopy(bias, 0, row, 0, outputs);
                vectors.addCombination(row, in[example], byInput, inputs);
            }
            if (rectifies) {
                rectify(row);
            }
        }
        return out;
    }

    private static void rectify(float[] row) {
        for (int i = 0; i < row.length; i++) {
            row[i] = (row[i] + Math.abs(row[i])) * 0.5f;
        }
    }

    /** Zeros, to which the layers after this one add the loss's slopes by its outputs. */
    float[][] clearedSlopes() {
        slopes = Vectors.zeroed(slopes, count, outputs);
        return slopes;
    }

    /** Adds to the gradients by the inputs and by the tensor. */
    void backward(float[][] byInputs, float[] byTensor) {
        if (!hasByOutput) {
            byOutput = Vectors.atLeast(byOutput, outputs, inputs);
            for (int output = 0; output < outputs; output++) {
                System.arraycopy(tensor, output * (inputs + 1), byOutput[output], 0, inputs);
            }
            hasByOutput = true;
        }
        for (int example = 0; example < count; example++) {
            if (rectifies) {
                keepWherePositive(slopes[example], out[example]);
            }
            vectors.addCombination(byInputs[example], slopes[example], byOutput, outputs);
        }
        float[] column = new float[count];
        float[] row = new float[inputs];
        for (int output = 0; output < outputs; output++) {
            addGradient(output, column, row, byTensor);
        }
    }

    private static void keepWherePositive(float[] slopes, float[] outputs) {
        for (int i = 0; i < slopes.length; i++) {
            slopes[i] *= (float) (-Float.floatToRawIntBits(outputs[i]) >>> 31);
        }
    }

    private void addGradient(int output, float[] column, float[] row, float[] byTensor) {
        float sum = 0;
        for (int example = 0; example < count; example++) {
            column[example] = slopes[example][output];
            sum += column[example];
        }
        Arrays.fill(row, 0);
        vectors.addCombination(row, column, in, count);
        int start = output * (inputs + 1);
        for (int input = 0; input < inputs; input++) {
            byTensor[start + input] += row[input];
        }
        byTensor[start + inputs] += sum;
    }
}
