package dev.flinkps.ml.internal.nets;

import java.util.List;

/** Runs a built-in net, which holds its values unit by unit. */
final class UnitPass implements Net.Pass {
    /** As {@link Net.Pass}.  */
    interface Layers {
        void load(List<float[]> tensors);

        UnitValues forward(UnitValues inputs);

        /** The examples are the inputs again, with one array for each. */
        void backward(float[][] examples, UnitValues slopes, UnitValues byInputs, List<float[]> byTensors);
    }

    private final Layers net;
    private final UnitValues inputs;
    private final UnitValues byInputs;
    private final int outputCount;
    private final UnitValues byOutputs;
    private float[][] examples = {};

    UnitPass(int width, int outputCount, Layers net) {
        this.net = net;
        this.outputCount = outputCount;
        byOutputs = new UnitValues(outputCount);
        inputs = new UnitValues(width);
        byInputs = new UnitValues(width);
    }

    @Override
    public void load(List<float[]> tensors) {
        net.load(tensors);
    }

    @Override
    public void forward(float[][] rows, int count, float[] outputs, boolean learns) {
        examples = rows;
        UnitValues result = net.forward(inputs.copying(rows, count));
        for (int output = 0; output < outputCount; output++) {
            for (int row = 0; row < count; row++) {
                outputs[row * outputCount + output] = result.unit(output)[row];
            }
        }
    }

    @Override
    public void backward(float[] slopes, float[][] byRows, List<float[]> byTensors) {
        byOutputs.sized(inputs.count());
        for (int output = 0; output < outputCount; output++) {
            for (int row = 0; row < inputs.count(); row++) {
                byOutputs.unit(output)[row] = slopes[row * outputCount + output];
            }
        }
        net.backward(examples, byOutputs, byInputs.cleared(inputs.count()), byTensors);
        byInputs.addTo(byRows);
    }

    /** For scoring, with inputs that are held unit by unit already. */
    UnitValues forward(UnitValues byUnit) {
        return net.forward(byUnit);
    }
}
