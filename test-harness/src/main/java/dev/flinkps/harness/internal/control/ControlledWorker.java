package dev.flinkps.harness.internal.control;

import dev.flinkps.harness.internal.check.Emitted;
import dev.flinkps.harness.internal.check.MappedStep;
import dev.flinkps.metric.Epoch;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.Worker;
import dev.flinkps.worker.WorkerContext;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** A worker under a {@link RunControl}. Its outputs travel as numbers, so that they need no Flink type. */
public record ControlledWorker<E, I, O>(String run, Worker<I, Emitted<O>> worker, Decoder<E, I> decoder)
        implements Worker<E, Integer> {
    /** Turns what the loop carries into the user's example. */
    public interface Decoder<E, I> extends Function<E, I>, Serializable {}

    private RunControl<I, O> control() {
        return RunControl.of(run);
    }

    @Override
    public void open(WorkerContext context) {
        worker.open(context);
    }

    @Override
    public void request(List<E> batch, Request request) {
        worker.request(batch.stream().map(decoder).toList(), request);
    }

    @Override
    public void compute(List<E> batch, Step<Integer> step) {
        control().onBatch(batch.size());
        worker.compute(batch.stream().map(decoder).toList(), new MappedStep<>(step, control()::register));
    }

    @Override
    public void onEpochEnd(Epoch epoch, Consumer<Integer> outputs) {
        worker.onEpochEnd(epoch, output -> outputs.accept(control().register(output)));
    }

    @Override
    public int arithmetic() {
        return worker.arithmetic();
    }

    @Override
    public void close() throws Exception {
        worker.close();
    }
}
