package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import java.io.Serializable;
import java.util.List;

/** The arithmetic of one model, for training and scoring alike. Its methods get the rows of each of its tables. */
public interface Formula extends Serializable {
    String WEIGHTS = "weights";

    /** A table of its own, since any key may be a feature. */
    String BIAS = "bias";

    List<ParameterTable> tables();

    void request(List<SparseExample> batch, Request request);

    /** The first of an example's scores is the margin, where the model has one. */
    double prediction(double[] scores);

    double loss(double[] scores, float label);

    /** Whether the example has a loss. */
    default boolean judges(SparseExample example) {
        return !Float.isNaN(example.label());
    }

    /** The place among the tables of the one that has a feature's row, or -1 for a feature that the model leaves out. */
    default int tableOf(SparseExample example, int feature) {
        return 0;
    }

    /** Pushes one of {@code Revertible}'s orders to each row that learning the batch pushes to. */
    void signal(List<SparseExample> batch, Rows[] rows, int order, float value);
}
