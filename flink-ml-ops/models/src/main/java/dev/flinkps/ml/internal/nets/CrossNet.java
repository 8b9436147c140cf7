package dev.flinkps.ml.internal.nets;

import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * DCN-V2, with its cross layers beside a perceptron. From the input x₀, each makes x₀ ⊙ up(down(x)) + x of the x before it. The two
 * affine maps go through fewer values, which keeps the cost of many fields from growing with their square.
 */
public record CrossNet(int depth, Stack deep) implements Net {
    private static final int MOST_BETWEEN = 64;

    @Override
    public int outputs(int fields, int rank) {
        return deep.outputs(fields, rank);
    }

    private static int between(int inputs) {
        return Math.min(inputs, MOST_BETWEEN);
    }

    public double weights(int inputs) {
        return depth * ((inputs + 1.0) * between(inputs) + (between(inputs) + 1.0) * inputs)
                + (inputs + 1.0) * outputs(1, inputs)
                + deep.weights(inputs);
    }

    @Override
    public List<ParameterTable> tensors(int fields, int rank) {
        int inputs = fields * rank;
        Initializer random = Initializer.xavier(inputs, between(inputs));
        List<ParameterTable> tensors = new ArrayList<>();
        for (int layer = 1; layer <= depth; layer++) {
            tensors.add(Layer.tensor("cross" + layer + ".down", inputs, between(inputs), random));
            tensors.add(Layer.tensor("cross" + layer + ".up", between(inputs), inputs, random));
        }
        tensors.add(Layer.tensor(
                "cross.output", inputs, outputs(fields, rank), Initializer.xavier(inputs, outputs(fields, rank))));
        tensors.addAll(deep.tensors(fields, rank));
        return tensors;
    }

    @Override
    public Pass open(int fields, int rank) {
        int outputs = outputs(fields, rank);
        return new UnitPass(
                fields * rank, outputs, new Crossing(depth, fields * rank, outputs, deep.layers(fields * rank)));
    }

    private record Cross(Layer down, Layer up, UnitValues result) {
        Cross(int width) {
            this(
                    new Layer(width, between(width), false),
                    new Layer(between(width), width, false),
                    new UnitValues(width));
        }
    }

    private static final class Crossing implements UnitPass.Layers {
        private final List<Cross> layers;
        private final Layer output;
        private final UnitPass.Layers deep;
        private final UnitValues byCrossed;
        private UnitValues first;

        Crossing(int depth, int width, int outputs, UnitPass.Layers deep) {
            this.deep = deep;
            layers = Stream.generate(() -> new Cross(width)).limit(depth).toList();
            output = new Layer(width, outputs, false);
            byCrossed = new UnitValues(width);
            first = byCrossed;
        }

        /** The tensors before it are the cross layers', and those after it the perceptron's. */
        private int outputTensor() {
            return 2 * layers.size();
        }

        @Override
        public void load(List<float[]> tensors) {
            for (int layer = 0; layer < layers.size(); layer++) {
                layers.get(layer).down.load(tensors.get(2 * layer));
                layers.get(layer).up.load(tensors.get(2 * layer + 1));
            }
            output.load(tensors.get(outputTensor()));
            deep.load(tensors.subList(outputTensor() + 1, tensors.size()));
        }

        @Override
        public UnitValues forward(UnitValues inputs) {
            first = inputs;
            UnitValues before = inputs;
            for (Cross layer : layers) {
                layer.result.cleared(inputs.count()).add(before);
                layer.result.addProducts(inputs, layer.up.forward(layer.down.forward(before)));
                before = layer.result;
            }
            UnitValues sum = output.forward(before);
            sum.add(deep.forward(inputs));
            return sum;
        }

        @Override
        public void backward(float[][] examples, UnitValues slopes, UnitValues byInputs, List<float[]> byTensors) {
            deep.backward(examples, slopes, byInputs, byTensors.subList(outputTensor() + 1, byTensors.size()));
            output.clearedSlopes().add(slopes);
            output.backward(
                    layers.get(layers.size() - 1).result.examples(),
                    byCrossed.cleared(slopes.count()),
                    byTensors.get(outputTensor()));
            for (int at = layers.size() - 1; at >= 0; at--) {
                Cross layer = layers.get(at);
                layer.up.clearedSlopes().addProducts(byCrossed, first);
                byInputs.addProducts(byCrossed, layer.up.out());
                layer.up.backward(layer.down.out().examples(), layer.down.clearedSlopes(), byTensors.get(2 * at + 1));
                layer.down.backward(
                        at == 0 ? examples : layers.get(at - 1).result.examples(), byCrossed, byTensors.get(2 * at));
            }
            byInputs.add(byCrossed);
        }
    }
}
