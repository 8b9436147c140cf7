package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import java.util.List;

/**
 * A formula that takes one example at a time. Its methods get the position of the example's first feature in the batch, and an
 * array that {@link #score} fills for the others.
 */
public interface ExampleFormula extends Formula {
    /** The length of the array of scores. */
    default int scores() {
        return 1;
    }

    @Override
    default void request(List<SparseExample> batch, Request request) {
        ParameterTable weights = tables().get(0);
        for (SparseExample example : batch) {
            example.pullFrom(weights, request);
        }
        request.pull(tables().get(1), 0);
    }

    /** By default the only score is the {@link #margin}. */
    default void score(SparseExample example, Rows[] rows, int first, double[] scores) {
        scores[0] = margin(example, rows, first, 0);
    }

    /** Pushes the gradient of the weighted loss. The label size is the unit in which least squares steps. */
    void learn(SparseExample example, Rows[] rows, int first, double[] scores, float labelSize);

    @Override
    default void signal(List<SparseExample> batch, Rows[] rows, int order, float value) {
        int[] columns = tables().stream()
                .mapToInt(table -> Revertible.column(table, order))
                .toArray();
        int first = 0;
        for (SparseExample example : batch) {
            if (example.isLearned()) {
                signal(example, rows, first, columns, value);
            }
            first += example.size();
        }
    }

    /** Pushes to one extra column of each row that {@link #learn} pushes to. Each table has its own such column. */
    default void signal(SparseExample example, Rows[] rows, int first, int[] columns, float value) {
        rows[1].push(0, columns[1], value);
        for (int i = 0; i < example.size(); i++) {
            rows[0].push(first + i, columns[0], value);
        }
    }

    /** The bias plus the features times their weights, all from one column. */
    static double margin(SparseExample example, Rows[] rows, int first, int column) {
        Rows weights = rows[0];
        double margin = rows[1].value(0, column);
        for (int i = 0; i < example.size(); i++) {
            margin += (double) weights.value(first + i, column) * example.value(i);
        }
        return margin;
    }

    /** Pushes the gradient of {@link #margin}, times the slope. */
    static void push(SparseExample example, Rows[] rows, int first, int column, float slope) {
        Rows weights = rows[0];
        rows[1].push(0, column, slope);
        for (int i = 0; i < example.size(); i++) {
            weights.push(first + i, column, slope * example.value(i));
        }
    }
}
