package dev.flinkps.ml.internal.nets;

import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Layers with ReLU, of these sizes, and then a layer of outputs unless there are none. The names of its tensors start with the prefix. */
public record Perceptron(String prefix, List<Integer> hidden, int outputs) implements Stack {
    @Override
    public int outputs(int fields, int rank) {
        return outputs;
    }

    int tensorCount() {
        return hidden.size() + (outputs > 0 ? 1 : 0);
    }

    private int inputsOf(int layer, int inputs) {
        return layer == 0 ? inputs : hidden.get(layer - 1);
    }

    @Override
    public double weights(int inputs) {
        return IntStream.rangeClosed(0, hidden.size())
                .mapToDouble(layer ->
                        (inputsOf(layer, inputs) + 1.0) * (layer < hidden.size() ? hidden.get(layer) : outputs))
                .sum();
    }

    @Override
    public List<ParameterTable> tensors(int fields, int rank) {
        List<ParameterTable> tensors = new ArrayList<>();
        for (int layer = 0; layer < hidden.size(); layer++) {
            int inputs = inputsOf(layer, fields * rank);
            tensors.add(
                    Layer.tensor(prefix + "layer" + (layer + 1), inputs, hidden.get(layer), Initializer.he(inputs)));
        }
        int last = inputsOf(hidden.size(), fields * rank);
        if (outputs > 0) {
            tensors.add(Layer.tensor(prefix + "output", last, outputs, Initializer.xavier(last, outputs)));
        }
        return tensors;
    }

    @Override
    public UnitPass.Layers layers(int inputs) {
        return new Layers(IntStream.range(0, tensorCount())
                .mapToObj(layer -> layer < hidden.size()
                        ? new Layer(inputsOf(layer, inputs), hidden.get(layer), true)
                        : new Layer(inputsOf(layer, inputs), outputs, false))
                .toList());
    }

    private record Layers(List<Layer> layers) implements UnitPass.Layers {
        @Override
        public void load(List<float[]> tensors) {
            for (int layer = 0; layer < layers.size(); layer++) {
                layers.get(layer).load(tensors.get(layer));
            }
        }

        @Override
        public UnitValues forward(UnitValues inputs) {
            UnitValues values = inputs;
            for (Layer layer : layers) {
                values = layer.forward(values);
            }
            return values;
        }

        @Override
        public void backward(float[][] examples, UnitValues slopes, UnitValues byInputs, List<float[]> byTensors) {
            layers.get(layers.size() - 1).clearedSlopes().add(slopes);
            for (int layer = layers.size() - 1; layer > 0; layer--) {
                Layer before = layers.get(layer - 1);
                layers.get(layer).backward(before.out().examples(), before.clearedSlopes(), byTensors.get(layer));
            }
            layers.get(0).backward(examples, byInputs, byTensors.get(0));
        }
    }
}
