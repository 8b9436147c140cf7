package dev.flinkps.ml.learn;

import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.table.ParameterTable;
import java.util.List;

/**
 * A net over an example's embeddings, whose output adds to the margin. Its input has one embedding for each field, end to end.
 * A history counts as two fields, the pooled history and its product with the candidate, or without `pooling` as one for each place. Its
 * tensors live on the servers, in the same rounds and checkpoints as the embeddings. {@code BlockNet}, in flink-ml-ops-deep, makes
 * one of a DJL block.
 *
 * @see Learner#withNet
 */
public interface DenseNet extends Net {
    /** Its {@linkplain ParameterTable#dense dense} tables with their initializers. The learner gives them their update function. */
    @Override
    List<ParameterTable> tensors(int fields, int rank);

    /** Called by each thread that trains or scores. */
    @Override
    Pass open(int fields, int rank);

    /**
     * How many numbers it gives for each example. A model with heads has one margin for each binary or number head, two for an amount, and one for
     * each class, in the heads' order. A net gives one for each of those, or else a single one, of which each margin learns its own share.
     */
    @Override
    default int outputs(int fields, int rank) {
        return 1;
    }

    /** Lists are in the order of the tensors, whose values are in row-major order. */
    interface Pass extends Net.Pass {
        /** Sets the weights for the calls that follow. */
        @Override
        void load(List<float[]> tensors);

        /**
         * Writes the outputs of each of the first {@code count} inputs, one input after the other. They must not depend on the other inputs.
         *
         * @param learns whether {@link #backward} follows
         */
        @Override
        void forward(float[][] inputs, int count, float[] outputs, boolean learns);

        /** Takes the loss's slope by each output of the last call. Adds the gradients by the inputs and by the tensors to the arrays. */
        @Override
        void backward(float[] slopes, float[][] byInputs, List<float[]> byTensors);
    }
}
