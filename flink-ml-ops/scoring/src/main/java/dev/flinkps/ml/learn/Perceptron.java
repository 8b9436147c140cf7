package dev.flinkps.ml.learn;

import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Layers with ReLU, of these sizes, and then one output. */
record Perceptron(List<Integer> hidden) implements DenseNet {
    private int inputsOf(int layer, int inputs) {
        return layer == 0 ? inputs : hidden.get(layer - 1);
    }

    /** Counts without making the tensors, which may be too large. */
    double weights(int inputs) {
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
        return new Layers(IntStream.rangeClosed(0, hidden.size())
                .mapToObj(layer -> layer < hidden.size()
                        ? new Layer(inputsOf(layer, fields * rank), hidden.get(layer), true)
                        : new Layer(inputsOf(layer, fields * rank), 1, false))
                .toList());
    }

    private static final class Layers implements Pass {
        private final List<Layer> layers;
        private int examples;

        Layers(List<Layer> layers) {
            this.layers = layers;
        }

        @Override
        public void load(List<float[]> tensors) {
            for (int layer = 0; layer < layers.size(); layer++) {
                layers.get(layer).load(tensors.get(layer));
            }
        }

        @Override
        public void forward(float[][] inputs, int count, float[] outputs, boolean learns) {
            examples = count;
            float[][] rows = inputs;
            for (Layer layer : layers) {
                rows = layer.forward(rows, count);
            }
            for (int example = 0; example < count; example++) {
                outputs[example] = rows[example][0];
            }
        }

        @Override
        public void backward(float[] slopes, float[][] byInputs, List<float[]> byTensors) {
            float[][] ofOutput = layers.get(layers.size() - 1).clearedSlopes();
            for (int example = 0; example < examples; example++) {
                ofOutput[example][0] = slopes[example];
            }
            for (int layer = layers.size() - 1; layer >= 0; layer--) {
                layers.get(layer)
                        .backward(layer == 0 ? byInputs : layers.get(layer - 1).clearedSlopes(), byTensors.get(layer));
            }
        }
    }
}
