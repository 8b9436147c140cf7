package dev.flinkps.ml.internal.nets;

import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.util.Arrays;

/** One affine layer in a pass. Its tensor has a row for each output: the weights of the inputs, and then the bias. */
final class Layer {
    private final int inputs;
    private final int outputs;
    private final boolean rectifies;
    private final UnitValues out;
    private final UnitValues slopes;
    private float[] tensor = {};

    Layer(int inputs, int outputs, boolean rectifies) {
        this.inputs = inputs;
        this.outputs = outputs;
        this.rectifies = rectifies;
        out = new UnitValues(outputs);
        slopes = new UnitValues(outputs);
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
    }

    UnitValues forward(UnitValues in) {
        out.sized(in.count());
        // Each sum goes through the inputs in their order, so only its start can be shared without changing its bits.
        int shared = in.sharedUnits();
        for (int output = 0; output < outputs; output++) {
            float start = tensor[output * (inputs + 1) + inputs];
            for (int input = 0; input < shared; input++) {
                start = Math.fma(tensor[output * (inputs + 1) + input], in.unit(input)[0], start);
            }
            Arrays.fill(out.unit(output), 0, in.count(), start);
        }
        out.addProduct(tensor, 0, inputs + 1, 1, in, shared);
        for (int output = 0; rectifies && output < outputs; output++) {
            Vectors.rectify(out.unit(output), in.count());
        }
        return out;
    }

    /** What the last {@link #forward} gave. */
    UnitValues out() {
        return out;
    }

    /** Zeros, to which the layers after this one add the loss's slopes by its outputs. */
    UnitValues clearedSlopes() {
        return slopes.cleared(out.count());
    }

    /** Adds to the gradients by the inputs and by the tensor. It takes the inputs again, with one array for each example. */
    void backward(float[][] examples, UnitValues byInputs, float[] byTensor) {
        Vectors vectors = new Vectors(out.count());
        float[] row = new float[inputs];
        for (int output = 0; output < outputs; output++) {
            if (rectifies) {
                Vectors.keepWherePositive(slopes.unit(output), out.unit(output), out.count());
            }
            Arrays.fill(row, 0);
            float byBias = vectors.addCombination(row, slopes.unit(output), examples, out.count());
            add(row, byBias, byTensor, output * (inputs + 1));
        }
        byInputs.addProduct(tensor, 0, 1, inputs + 1, slopes);
    }

    private static void add(float[] byWeights, float byBias, float[] byTensor, int start) {
        for (int input = 0; input < byWeights.length; input++) {
            byTensor[start + input] += byWeights[input];
        }
        byTensor[start + byWeights.length] += byBias;
    }
}
