package dev.flinkps.ml.internal.nets;

import java.util.List;

/** Runs a built-in net, which holds its values unit by unit. */
final class UnitPass implements Net.Pass {
    /** As {@link Net.Pass}. Its outputs and their slopes have one unit. */
    interface Layers {
        void load(List<float[]> tensors);

        UnitValues forward(UnitValues inputs);

        /** The examples are the inputs again, with one array for each. */
        void backward(float[][] examples, UnitValues slopes, UnitValues byInputs, List<float[]> byTensors);
    }

    private final Layers net;
    private final UnitValues inputs;
    private final UnitValues byInputs;
    private final UnitValues byOutputs = new UnitValues(1);
    private float[][] examples = {};

    UnitPass(int width, Layers net) {
        this.net = net;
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
        System.arraycopy(net.forward(inputs.copying(rows, count)).unit(0), 0, outputs, 0, count);
    }

    @Override
    public void backward(float[] slopes, float[][] byRows, List<float[]> byTensors) {
        System.arraycopy(slopes, 0, byOutputs.sized(inputs.count()).unit(0), 0, inputs.count());
        net.backward(examples, byOutputs, byInputs.cleared(inputs.count()), byTensors);
        byInputs.addTo(byRows);
    }
}
