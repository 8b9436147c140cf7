package dev.flinkps.ml.internal.nets;

import dev.flinkps.table.ParameterTable;
import java.io.Serializable;
import java.util.List;

/** A net over an example's embeddings, built in or the user's. The public {@code DenseNet} describes the methods. */
public interface Net extends Serializable {
    List<ParameterTable> tensors(int fields, int rank);

    Pass open(int fields, int rank);

    default int outputs(int fields, int rank) {
        return 1;
    }

    /** One thread's working memory. */
    interface Pass extends AutoCloseable {
        void load(List<float[]> tensors);

        void forward(float[][] inputs, int count, float[] outputs, boolean learns);

        void backward(float[] slopes, float[][] byInputs, List<float[]> byTensors);

        @Override
        default void close() {}
    }
}
