package dev.flinkps.ml.learn;

import java.util.List;

/** Runs a built-in net, which works on sheets. */
final class SheetPass implements DenseNet.Pass {
    /** As {@link DenseNet.Pass}. Its outputs and their slopes are sheets of one unit. */
    interface Net {
        void load(List<float[]> tensors);

        Sheet forward(Sheet inputs);

        /** The examples are the inputs again, with one array for each. */
        void backward(float[][] examples, Sheet slopes, Sheet byInputs, List<float[]> byTensors);
    }

    private final Net net;
    private final Sheet inputs;
    private final Sheet byInputs;
    private final Sheet byOutputs = new Sheet(1);
    private float[][] examples = {};

    SheetPass(int width, Net net) {
        this.net = net;
        inputs = new Sheet(width);
        byInputs = new Sheet(width);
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
