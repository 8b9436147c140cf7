package dev.flinkps.ml.internal.training;

import java.io.Serializable;
import java.util.function.Supplier;

/** Gathers the scores of a batch for a worker's output. */
public interface ScoreCollector<O> {
    void add(String id, double prediction, float label, double margin, double loss, float hit);

    /** Where the scores of one of several heads go. */
    ScoreCollector<O> head(String name);

    /** What a sample of the batches shows of their columns. */
    void setColumns(ColumnCounts counts);

    O build();

    /** Travels with the worker. */
    interface Factory<O> extends Supplier<ScoreCollector<O>>, Serializable {}
}
