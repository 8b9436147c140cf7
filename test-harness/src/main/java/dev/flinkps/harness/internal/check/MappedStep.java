package dev.flinkps.harness.internal.check;

import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/** A step for a worker that another one wraps, with other outputs. */
public record MappedStep<O, P>(Step<P> step, Function<O, P> wrap, MetricRecorder metrics) implements Step<O> {
    public MappedStep(Step<P> step, Function<O, P> wrap) {
        this(step, wrap, step);
    }

    @Override
    public Rows rows(ParameterTable table) {
        return step.rows(table);
    }

    @Override
    public void emit(O output) {
        step.emit(wrap.apply(output));
    }

    @Override
    public void emitFor(int example, O output) {
        step.emitFor(example, wrap.apply(output));
    }

    @Override
    public long round() {
        return step.round();
    }

    @Override
    public int epoch() {
        return step.epoch();
    }

    @Override
    public List<Epoch> recentEpochs() {
        return step.recentEpochs();
    }

    @Override
    public boolean isClosingPass() {
        return step.isClosingPass();
    }

    @Override
    public void record(String name, double sum, long count) {
        metrics.record(name, sum, count);
    }

    @Override
    public SplittableRandom random() {
        return step.random();
    }
}
