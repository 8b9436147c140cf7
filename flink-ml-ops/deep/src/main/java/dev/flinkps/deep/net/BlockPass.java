package dev.flinkps.deep.net;

import static java.util.Objects.requireNonNull;

import ai.djl.Device;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import ai.djl.pytorch.engine.PtNDArray;
import ai.djl.pytorch.jni.JniUtils;
import ai.djl.training.ParameterStore;
import dev.flinkps.ml.learn.DenseNet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thread's runs of a {@link BlockNet}. Each forward run has a manager of its own, which the next one closes. */
final class BlockPass implements DenseNet.Pass {
    /** What a forward run leaves for the backward one. */
    private record Graph(NDArray input, List<NDArray> weights, NDArray output) {}

    private final NDManager root;
    private final Block block;
    private final List<Parameter> parameters;
    private final int fields;
    private final int rank;
    private List<float[]> tensors = List.of();
    private NDManager manager;
    private @Nullable Graph graph;

    BlockPass(NDManager root, Block block, int fields, int rank) {
        this.root = root;
        this.block = block;
        this.fields = fields;
        this.rank = rank;
        parameters = block.getParameters().values();
        manager = root.newSubManager();
        // Workers are the parallelism. The engine sets a thread up on its first question, and would then undo an
        // earlier setting.
        JniUtils.getNumThreads();
        JniUtils.setNumThreads(1);
    }

    @Override
    public void load(List<float[]> values) {
        tensors = values;
    }

    private NDArray arrayOf(float[] values, Shape shape, boolean learns) {
        NDArray array = manager.create(values, shape);
        if (learns) {
            array.setRequiresGradient(true);
        }
        return array;
    }

    @Override
    public void forward(float[][] inputs, int count, float[] outputs, boolean learns) {
        manager.close();
        manager = root.newSubManager();
        float[] flat = new float[count * fields * rank];
        for (int example = 0; example < count; example++) {
            System.arraycopy(inputs[example], 0, flat, example * fields * rank, fields * rank);
        }
        JniUtils.setGradMode(learns);
        try {
            NDArray input = arrayOf(flat, new Shape(count, fields, rank), learns);
            List<NDArray> weights = new ArrayList<>();
            for (Parameter parameter : parameters) {
                weights.add(arrayOf(
                        tensors.get(weights.size()), parameter.getArray().getShape(), learns));
            }
            ParameterStore pulled = new ParameterStore(manager, false) {
                @Override
                public @Nullable NDArray getValue(@Nullable Parameter parameter, Device device, boolean training) {
                    return parameter == null ? null : weights.get(parameters.indexOf(parameter));
                }
            };
            NDArray output = block.forward(pulled, new NDList(input), learns).singletonOrThrow();
            Torch.read(output, outputs, 0);
            graph = new Graph(input, weights, output);
        } finally {
            JniUtils.setGradMode(false);
        }
    }

    @Override
    public void backward(float[] slopes, float[][] byInputs, List<float[]> byTensors) {
        Graph last = requireNonNull(graph);
        int count = (int) last.input.getShape().get(0);
        JniUtils.backward(
                (PtNDArray) last.output,
                (PtNDArray) manager.create(Arrays.copyOf(slopes, (int) last.output.size()), last.output.getShape()),
                false,
                false);
        float[] flat = last.input.getGradient().toFloatArray();
        for (int example = 0; example < count; example++) {
            add(flat, example * fields * rank, byInputs[example]);
        }
        for (int tensor = 0; tensor < byTensors.size(); tensor++) {
            add(last.weights.get(tensor).getGradient().toFloatArray(), 0, byTensors.get(tensor));
        }
    }

    private static void add(float[] values, int from, float[] sum) {
        for (int i = 0; i < sum.length; i++) {
            sum[i] += values[from + i];
        }
    }

    @Override
    public void close() {
        root.close();
    }
}
