package dev.flinkps.ml.learn;

import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.table.ParameterTable;
import java.util.List;

/**
 * A net over an example's embeddings, whose output adds to the margin. Its input has one embedding for each field, end to end. Its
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

    /** Lists are in the order of the tensors, whose values are in row-major order. */
    interface Pass extends Net.Pass {
        /** Sets the weights for the calls that follow. */
        @Override
        void load(List<float[]> tensors);

        /**
         * Writes an output for each of the first {@code count} inputs, which must not depend on the other inputs.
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
