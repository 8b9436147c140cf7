package dev.flinkps.ml.internal.nets;

import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Layers with ReLU, of these sizes, and then one output. */
public record Perceptron(List<Integer> hidden) implements Net {
    private int inputsOf(int layer, int inputs) {
        return layer == 0 ? inputs : hidden.get(layer - 1);
    }

    /** Counts without making the tensors, which may be too large. */
    public double weights(int inputs) {
        return IntStream.rangeClosed(0, hidden.size())
                .mapToDouble(layer -> (inputsOf(layer, inputs) + 1.0) * (layer < hidden.size() ? hidden.get(layer) : 1))
                .sum();
    }

    @Override
    public List<ParameterTable> tensors(int fields, int rank) {
        List<ParameterTable> tensors = new ArrayList<>();
        for (int layer = 0; layer < hidden.size(); layer++) {
            int inputs = inputsOf(layer, fields * rank);
            tensors.add(Layer.tensor("layer" + (layer + 1), inputs, hidden.get(layer), Initializer.he(inputs)));
        }
        int last = inputsOf(hidden.size(), fields * rank);
        tensors.add(Layer.tensor("output", last, 1, Initializer.xavier(last, 1)));
        return tensors;
    }

    @Override
    public Pass open(int fields, int rank) {
        return new UnitPass(fields * rank, layers(fields * rank));
    }

    UnitPass.Layers layers(int inputs) {
        return new Layers(IntStream.rangeClosed(0, hidden.size())
                .mapToObj(layer -> layer < hidden.size()
                        ? new Layer(inputsOf(layer, inputs), hidden.get(layer), true)
                        : new Layer(inputsOf(layer, inputs), 1, false))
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
