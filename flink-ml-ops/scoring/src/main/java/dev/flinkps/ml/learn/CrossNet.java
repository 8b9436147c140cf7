package dev.flinkps.ml.learn;

import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.util.ArrayList;
import java.util.List;

/**
 * DCN-V2, with its cross layers beside a perceptron. From the input x₀, each makes x₀ ⊙ up(down(x)) + x of the x before it. The two
 * affine maps go through fewer values, which keeps the cost of many fields from growing with their square.
 */
record CrossNet(int depth, Perceptron deep) implements DenseNet {
    private static final int MOST_BETWEEN = 64;

    private static int between(int inputs) {
        return Math.min(inputs, MOST_BETWEEN);
    }

    double weights(int inputs) {
        return depth * ((inputs + 1.0) * between(inputs) + (between(inputs) + 1.0) * inputs)
                + inputs
                + 1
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
        tensors.add(Layer.tensor("cross.output", inputs, 1, Initializer.xavier(inputs, 1)));
        tensors.addAll(deep.tensors(fields, rank));
        return tensors;
    }

    @Override
    public Pass open(int fields, int rank) {
        return new Crossing(depth, fields * rank, deep.open(fields, rank));
    }

    private static final class Crossing implements Pass {
        private final int depth;
        private final int width;
        private final Pass deep;
        /** Each cross layer's two, and then the output. */
        private final List<Layer> layers = new ArrayList<>();
        /** By layer and example: what x₀ was multiplied by, and the result. */
        private final float[][][] factors;

        private final float[][][] crossed;
        private float[][] first = {};
        private float[][] byCrossed = {};
        private int examples;

        Crossing(int depth, int width, Pass deep) {
            this.depth = depth;
            this.width = width;
            this.deep = deep;
            for (int layer = 0; layer < depth; layer++) {
                layers.add(new Layer(width, between(width), false));
                layers.add(new Layer(between(width), width, false));
            }
            layers.add(new Layer(width, 1, false));
            factors = new float[depth][0][];
            crossed = new float[depth][0][];
        }

        @Override
        public void load(List<float[]> tensors) {
            for (int layer = 0; layer < layers.size(); layer++) {
                layers.get(layer).load(tensors.get(layer));
            }
            deep.load(tensors.subList(layers.size(), tensors.size()));
        }

        @Override
        public void forward(float[][] inputs, int count, float[] outputs, boolean learns) {
            first = inputs;
            examples = count;
            float[][] before = inputs;
            for (int layer = 0; layer < depth; layer++) {
                factors[layer] =
                        layers.get(2 * layer + 1).forward(layers.get(2 * layer).forward(before, count), count);
                crossed[layer] = Vectors.atLeast(crossed[layer], count, width);
                for (int example = 0; example < count; example++) {
                    System.arraycopy(before[example], 0, crossed[layer][example], 0, width);
                    addProduct(crossed[layer][example], inputs[example], factors[layer][example]);
                }
                before = crossed[layer];
            }
            float[][] last = layers.get(2 * depth).forward(before, count);
            deep.forward(inputs, count, outputs, learns);
            for (int example = 0; example < count; example++) {
                outputs[example] += last[example][0];
            }
        }

        private static void addProduct(float[] sum, float[] one, float[] other) {
            for (int i = 0; i < sum.length; i++) {
                sum[i] = Math.fma(one[i], other[i], sum[i]);
            }
        }

        @Override
        public void backward(float[] slopes, float[][] byInputs, List<float[]> byTensors) {
            deep.backward(slopes, byInputs, byTensors.subList(layers.size(), byTensors.size()));
            float[][] ofOutput = layers.get(2 * depth).clearedSlopes();
            for (int example = 0; example < examples; example++) {
                ofOutput[example][0] = slopes[example];
            }
            byCrossed = Vectors.zeroed(byCrossed, examples, width);
            layers.get(2 * depth).backward(byCrossed, byTensors.get(2 * depth));
            for (int layer = depth - 1; layer >= 0; layer--) {
                Layer down = layers.get(2 * layer);
                Layer up = layers.get(2 * layer + 1);
                float[][] byFactors = up.clearedSlopes();
                for (int example = 0; example < examples; example++) {
                    addProduct(byFactors[example], byCrossed[example], first[example]);
                    addProduct(byInputs[example], byCrossed[example], factors[layer][example]);
                }
                up.backward(down.clearedSlopes(), byTensors.get(2 * layer + 1));
                down.backward(byCrossed, byTensors.get(2 * layer));
            }
            for (int example = 0; example < examples; example++) {
                Vectors.add(byInputs[example], 1, byCrossed[example]);
            }
        }
    }
}
