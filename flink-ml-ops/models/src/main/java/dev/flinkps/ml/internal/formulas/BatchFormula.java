package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.worker.Rows;
import java.util.List;
import java.util.SplittableRandom;

/** A formula that takes a batch at a time, since its examples share a net or are each other's negatives. */
public interface BatchFormula extends Formula {
    Pass open();

    /** One thread's working memory. */
    interface Pass extends AutoCloseable {
        /** The scores of each example, which do not depend on the rest of the batch. They need not give a loss. */
        double[][] score(List<SparseExample> batch, Rows[] rows);

        /** The scores of each example. It also pushes the gradient of the weighted loss of those that are learned. */
        double[][] learn(List<SparseExample> batch, Rows[] rows, SplittableRandom random);

        @Override
        default void close() {}
    }

    /** The label, the weight and the features, as a model with embeddings takes them. */
    static SparseExample squashed(SparseExample example) {
        long[] keys = new long[example.size()];
        float[] values = new float[keys.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = example.key(i);
            values[i] = squashed(example.value(i));
        }
        return new SparseExample(example.isLearned() ? example.label() : Float.NaN, keys, values)
                .withWeight(example.weight());
    }

    /** Embeddings are not scaled as weights are, so a value beyond ±1 counts by its logarithm. */
    static float squashed(float value) {
        return Math.abs(value) <= 1 ? value : (float) Math.copySign(1 + StrictMath.log(Math.abs(value)), value);
    }
}
