package dev.flinkps.ml.internal.nets;

import dev.flinkps.table.ParameterTable;
import java.util.List;

/**
 * A field-aware factorization machine's pairs, as a net without weights. A field's embedding has one part for each field, and two
 * fields meet through the parts that they have for each other.
 */
public record FieldPairs() implements Net {
    @Override
    public List<ParameterTable> tensors(int fields, int width) {
        return List.of();
    }

    @Override
    public Pass open(int fields, int width) {
        return new Pairs(fields, width / fields);
    }

    private static final class Pairs implements Pass {
        private final int fields;
        private final int rank;
        private float[][] last = {};
        private int examples;

        Pairs(int fields, int rank) {
            this.fields = fields;
            this.rank = rank;
        }

        @Override
        public void load(List<float[]> tensors) {}

        private int partOf(int field, int other) {
            return (field * fields + other) * rank;
        }

        @Override
        public void forward(float[][] inputs, int count, float[] outputs, boolean learns) {
            last = inputs;
            examples = count;
            for (int example = 0; example < count; example++) {
                outputs[example] = sumOfPairs(inputs[example]);
            }
        }

        private float sumOfPairs(float[] input) {
            double sum = 0;
            for (int field = 1; field < fields; field++) {
                for (int other = 0; other < field; other++) {
                    float pair = 0;
                    for (int i = 0, one = partOf(field, other), two = partOf(other, field); i < rank; i++) {
                        pair += input[one + i] * input[two + i];
                    }
                    sum += pair;
                }
            }
            return (float) sum;
        }

        @Override
        public void backward(float[] slopes, float[][] byInputs, List<float[]> byTensors) {
            for (int example = 0; example < examples; example++) {
                addGradient(last[example], slopes[example], byInputs[example]);
            }
        }

        private void addGradient(float[] input, float slope, float[] gradient) {
            for (int field = 1; field < fields; field++) {
                for (int other = 0; other < field; other++) {
                    for (int i = 0, one = partOf(field, other), two = partOf(other, field); i < rank; i++) {
                        gradient[one + i] += slope * input[two + i];
                        gradient[two + i] += slope * input[one + i];
                    }
                }
            }
        }
    }
}
