package dev.flinkps.worker;

import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.table.ParameterTable;

/** One batch's view of the model. Valid only during {@link Worker#compute}. */
public interface Step<O> extends MetricRecorder {
    Rows rows(ParameterTable table);

    void emit(O output);

    long round();

    /** The number of the current epoch, from 0. */
    int epoch();
}
