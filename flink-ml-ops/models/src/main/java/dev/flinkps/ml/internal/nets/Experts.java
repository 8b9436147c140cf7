package dev.flinkps.ml.internal.nets;

import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A multi-gate mixture of experts (MMoE). Each expert is a perceptron of all hidden layers but the last. Each head mixes them by a softmax of its
 * own, and has the last hidden layer to itself. A single hidden layer is the experts'.
 *
 * @param margins how many outputs each head has
 */
public record Experts(int count, List<Integer> hidden, List<Integer> margins) implements Stack {
    private int expertLayers() {
        return Math.max(1, hidden.size() - 1);
    }

    private int mixed() {
        return hidden.get(expertLayers() - 1);
    }

    private Perceptron expert(int number) {
        return new Perceptron("expert" + (number + 1) + ".", hidden.subList(0, expertLayers()), 0);
    }

    private Perceptron tower(int head) {
        return new Perceptron(
                "head" + (head + 1) + ".", hidden.subList(expertLayers(), hidden.size()), margins.get(head));
    }

    @Override
    public int outputs(int fields, int rank) {
        return margins.stream().mapToInt(each -> each).sum();
    }

    @Override
    public double weights(int inputs) {
        return count * (expert(0).weights(inputs) + margins.size() * (inputs + 1.0))
                + IntStream.range(0, margins.size())
                        .mapToDouble(head -> tower(head).weights(mixed()))
                        .sum();
    }

    @Override
    public List<ParameterTable> tensors(int fields, int rank) {
        int gates = margins.size() * count;
        List<ParameterTable> tensors = new ArrayList<>(
                List.of(Layer.tensor("gates", fields * rank, gates, Initializer.xavier(fields * rank, gates))));
        IntStream.range(0, count)
                .forEach(number -> tensors.addAll(expert(number).tensors(fields, rank)));
        IntStream.range(0, margins.size())
                .forEach(head -> tensors.addAll(tower(head).tensors(1, mixed())));
        return tensors;
    }

    @Override
    public UnitPass.Layers layers(int inputs) {
        return new Mixing(this, inputs);
    }

    private record Expert(UnitPass.Layers layers, int firstTensor, UnitValues slopes) {}

    /** The shares are those of the experts in its mix. */
    private record Tower(
            UnitPass.Layers layers,
            int firstTensor,
            int firstOutput,
            UnitValues shares,
            UnitValues mix,
            UnitValues slopes) {}

    private static final class Mixing implements UnitPass.Layers {
        private final Experts shape;
        private final Layer gates;
        private final List<Expert> experts = new ArrayList<>();
        private final List<Tower> towers = new ArrayList<>();
        private final List<UnitValues> results = new ArrayList<>();
        private final UnitValues outputs;
        private final UnitValues byMix;

        Mixing(Experts shape, int inputs) {
            this.shape = shape;
            gates = new Layer(inputs, shape.margins.size() * shape.count, false);
            outputs = new UnitValues(shape.outputs(1, inputs));
            byMix = new UnitValues(shape.mixed());
            int tensor = 1;
            for (int number = 0; number < shape.count; number++) {
                experts.add(new Expert(shape.expert(number).layers(inputs), tensor, new UnitValues(shape.mixed())));
                tensor += shape.expert(number).tensorCount();
            }
            for (int head = 0, output = 0; head < shape.margins.size(); output += shape.margins.get(head++)) {
                towers.add(new Tower(
                        shape.tower(head).layers(shape.mixed()),
                        tensor,
                        output,
                        new UnitValues(shape.count),
                        new UnitValues(shape.mixed()),
                        new UnitValues(shape.margins.get(head))));
                tensor += shape.tower(head).tensorCount();
            }
        }

        @Override
        public void load(List<float[]> tensors) {
            gates.load(tensors.get(0));
            experts.forEach(expert -> expert.layers.load(tensors.subList(expert.firstTensor, tensors.size())));
            towers.forEach(tower -> tower.layers.load(tensors.subList(tower.firstTensor, tensors.size())));
        }

        @Override
        public UnitValues forward(UnitValues inputs) {
            int rows = inputs.count();
            UnitValues logits = gates.forward(inputs);
            results.clear();
            experts.forEach(expert -> results.add(expert.layers.forward(inputs)));
            outputs.sized(rows);
            for (int head = 0; head < towers.size(); head++) {
                Tower tower = towers.get(head);
                softmax(logits, head * shape.count, tower.shares.sized(rows));
                tower.mix.cleared(rows);
                for (int expert = 0; expert < shape.count; expert++) {
                    for (int unit = 0; unit < shape.mixed(); unit++) {
                        UnitValues.addProducts(
                                tower.mix.unit(unit),
                                tower.shares.unit(expert),
                                results.get(expert).unit(unit),
                                rows);
                    }
                }
                UnitValues own = tower.layers.forward(tower.mix);
                for (int output = 0; output < shape.margins.get(head); output++) {
                    System.arraycopy(own.unit(output), 0, outputs.unit(tower.firstOutput + output), 0, rows);
                }
            }
            return outputs;
        }

        private void softmax(UnitValues logits, int first, UnitValues shares) {
            float[] row = new float[shape.count];
            for (int at = 0; at < shares.count(); at++) {
                for (int expert = 0; expert < row.length; expert++) {
                    row[expert] = logits.unit(first + expert)[at];
                }
                Vectors.softmax(row, 0, row.length);
                for (int expert = 0; expert < row.length; expert++) {
                    shares.unit(expert)[at] = row[expert];
                }
            }
        }

        @Override
        public void backward(float[][] examples, UnitValues slopes, UnitValues byInputs, List<float[]> byTensors) {
            int rows = slopes.count();
            UnitValues byLogits = gates.clearedSlopes();
            experts.forEach(expert -> expert.slopes.cleared(rows));
            for (int head = 0; head < towers.size(); head++) {
                Tower tower = towers.get(head);
                tower.slopes.sized(rows);
                for (int output = 0; output < shape.margins.get(head); output++) {
                    System.arraycopy(slopes.unit(tower.firstOutput + output), 0, tower.slopes.unit(output), 0, rows);
                }
                tower.layers.backward(
                        tower.mix.examples(),
                        tower.slopes,
                        byMix.cleared(rows),
                        byTensors.subList(tower.firstTensor, byTensors.size()));
                unmix(tower, byLogits, head * shape.count);
            }
            gates.backward(examples, byInputs, byTensors.get(0));
            experts.forEach(expert -> expert.layers.backward(
                    examples, expert.slopes, byInputs, byTensors.subList(expert.firstTensor, byTensors.size())));
        }

        /** A gate's logit raises its expert's share of the mix at the cost of all the others. */
        private void unmix(Tower tower, UnitValues byLogits, int firstGate) {
            int rows = byMix.count();
            float[] ofMix = new float[rows];
            for (int unit = 0; unit < shape.mixed(); unit++) {
                UnitValues.addProducts(ofMix, byMix.unit(unit), tower.mix.unit(unit), rows);
            }
            for (int expert = 0; expert < shape.count; expert++) {
                float[] share = tower.shares.unit(expert);
                float[] byLogit = byLogits.unit(firstGate + expert);
                for (int unit = 0; unit < shape.mixed(); unit++) {
                    UnitValues.addProducts(experts.get(expert).slopes.unit(unit), share, byMix.unit(unit), rows);
                    UnitValues.addProducts(
                            byLogit, byMix.unit(unit), results.get(expert).unit(unit), rows);
                }
                for (int row = 0; row < rows; row++) {
                    byLogit[row] = share[row] * (byLogit[row] - ofMix[row]);
                }
            }
        }
    }
}
