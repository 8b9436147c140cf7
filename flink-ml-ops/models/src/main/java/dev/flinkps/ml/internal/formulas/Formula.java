package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The arithmetic of one model, for training and scoring alike. Its methods get the rows of each of its tables. */
public interface Formula extends Readout {
    String WEIGHTS = "weights";

    /** A table of its own, since any key may be a feature. */
    String BIAS = "bias";

    /** One thread's working memory. */
    interface Pass extends AutoCloseable {
        /** The scores of each example, which do not depend on the rest of the batch. They need not give a loss. */
        double[][] score(ColumnBatch batch, Rows[] rows);

        /** The scores of each example. It also pushes the gradient of the weighted loss of those that are learned. */
        double[][] learn(ColumnBatch batch, Rows[] rows, SplittableRandom random);

        @Override
        default void close() {}
    }

    /** A pass that needs only the scores to learn, so that a guard can look at them first. */
    interface TwoSteps extends Pass {
        /** The second step of {@link #learn}. The label size is the unit in which least squares steps. */
        void push(ColumnBatch batch, Rows[] rows, double[][] scores, float labelSize);

        @Override
        default double[][] learn(ColumnBatch batch, Rows[] rows, SplittableRandom random) {
            double[][] scores = score(batch, rows);
            push(batch, rows, scores, 1);
            return scores;
        }
    }

    List<ParameterTable> tables();

    /** By default the tables are the features' rows and the bias. */
    default void request(ColumnBatch batch, Request request) {
        batch.pullFrom(tables().get(0), request);
        request.pull(tables().get(1), 0);
    }

    Pass open();

    /** The rows of a batch's features, by their numbers. Null if the model requests them in another order. */
    default @Nullable Rows featureRows(ColumnBatch batch, Rows[] rows) {
        return tables().get(0).name().equals(WEIGHTS) ? rows[0] : null;
    }

    /** None unless the model has named heads. */
    default List<HeadOutput> heads() {
        return List.of();
    }

    /** Whether the example has a loss. */
    default boolean judges(ColumnBatch batch, int row) {
        return !Float.isNaN(batch.label(row));
    }

    /** The place among the tables of the one that has a feature's row, or -1 for a feature that the model leaves out. */
    default int tableOf(SparseExample example, int feature) {
        return 0;
    }

    /** Pushes one of {@code Revertible}'s orders to each row that learning the batch pushes to. */
    default void signal(ColumnBatch batch, Rows[] rows, int order, float value) {
        Weights.pushToLearned(batch, rows[0], Revertible.column(tables().get(0), order), value);
        if (batch.learnsAny()) {
            rows[1].push(0, Revertible.column(tables().get(1), order), value);
        }
    }
}
