package dev.flinkps.worker;

import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.table.ParameterTable;
import java.util.List;
import java.util.SplittableRandom;

/** One batch's view of the model. Valid only during {@link Worker#compute}. */
public interface Step<O> extends MetricRecorder {
    /** The requested rows of one of the plan's tables. One that had no request can still be pushed to. */
    Rows rows(ParameterTable table);

    /** One of the plan's dense tables, by its own shape. */
    default Tensor tensor(ParameterTable table) {
        return Tensor.of(table, rows(table));
    }

    /** The numbers that {@link Request#random} gave this batch, from the first on. */
    SplittableRandom random();

    /**
     * The output must not be null. Flink copies it at once, unless the job reuses objects.
     *
     * <p>If the examples have timestamps, and the batch emits exactly one output for each, all by this method, then the n-th output
     * gets the n-th example's timestamp. Otherwise it gets the batch's latest.
     */
    void emit(O output);

    /** As {@link #emit}, with the timestamp of the example that has this index in the batch. */
    void emitFor(int example, O output);

    /** From 0. It continues through epochs, restores and warm starts. */
    long round();

    /** The number of the current epoch, from 0. */
    int epoch();

    /** The last 100 epochs that ended, oldest first. All workers see the same ones, also those that rescaling added. */
    List<Epoch> recentEpochs();

    /** Whether the batch is of the pass that {@link StopRule#needsClosingPass} asked for. */
    boolean isClosingPass();
}
