package dev.flinkps.harness;

import static java.util.Objects.requireNonNull;

import dev.flinkps.internal.data.MetricTally;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.NextPass;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.shards.Contribution;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.trace.TraceReader;
import dev.flinkps.internal.worker.Batch;
import dev.flinkps.internal.worker.LocalStates;
import dev.flinkps.internal.worker.OpenWorker;
import dev.flinkps.internal.worker.Passes;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Computes each of a worker's recorded batches once it has its recorded reads. */
final class ReplayedWorker<I, O> {
    /** A batch between its request and its last push. */
    private static final class Flight<I> {
        final Batch<I> batch;
        final int epoch;
        final Replay.Source source;
        final Map<Integer, ServerTables.Served> served = new HashMap<>();

        @Nullable
        Metrics metrics;

        Flight(Batch<I> batch, int epoch, Replay.Source source) {
            this.epoch = epoch;
            this.batch = batch;
            this.source = source;
        }
    }

    private final int index;
    private final TraceReader trace;
    private final Sharding sharding;
    private final TrainingPlan<I, O> plan;
    private final Consumer<O> outputs;
    private final MetricTally metrics = new MetricTally();
    private final OpenWorker user = new OpenWorker();
    private final Passes passes;
    private final ReplayedInput<I> input;
    private final Map<Long, Flight<I>> flights = new HashMap<>();
    private final ArrayDeque<Batch<I>> spare = new ArrayDeque<>();
    private long requested;
    private long computed;
    private int readEpoch;
    private long readInEpoch;

    ReplayedWorker(
            int index,
            TraceReader trace,
            Sharding sharding,
            TrainingPlan<I, O> plan,
            ReplayedInput.Opener<I> input,
            Consumer<O> outputs) {
        this.index = index;
        this.trace = trace;
        this.sharding = sharding;
        this.plan = plan;
        this.outputs = outputs;
        passes = new Passes(plan, trace.header().streaming());
        this.input = input.open(index, trace, metrics);
        user.open(plan.worker(), new LocalStates(index, trace.header().workers()));
    }

    /** Reads the rows of the worker's n-th batch from a server. False if the trace ends before that batch. */
    boolean read(long number, ServerTables server) throws IOException {
        while (requested <= number) {
            TraceReader.Planned next = trace.nextBatch(index);
            List<I> examples = next == null ? null : input.take(next);
            if (next == null || examples == null) {
                return false;
            }
            flights.put(requested++, request(next, examples));
        }
        Flight<I> flight = requireNonNull(flights.get(number));
        ServerTables.Served served = server.read(flight.batch.keysFor(server.server()));
        flight.served.put(server.server(), served);
        flight.batch.receive(server.server(), served.values());
        return true;
    }

    private Flight<I> request(TraceReader.Planned next, List<I> examples) {
        if (!trace.header().streaming() && next.epoch() > readEpoch) {
            readEpoch = next.epoch();
            readInEpoch = 0;
        }
        Batch<I> batch = spare.isEmpty() ? new Batch<>(plan, index, sharding) : spare.remove();
        batch.request(plan.worker(), examples, next.round());
        long first = readInEpoch + 1;
        readInEpoch += examples.size();
        return new Flight<>(batch, next.epoch(), new Replay.Source(index, readEpoch, first, readInEpoch));
    }

    /** The n-th batch's push to a server, or null while it waits for a read or for the end of an epoch. */
    ReplayedServer.@Nullable Arrived push(long number, int server) {
        for (Flight<I> next = flights.get(computed);
                next != null && next.batch.hasAllReplies() && next.epoch <= passes.number();
                next = flights.get(++computed)) {
            next.batch.compute(plan.worker(), passes, outputs::accept, metrics);
            next.metrics =
                    passes.reported(metrics.drain(), next.batch.examples().size());
        }
        Flight<I> flight = flights.get(number);
        if (flight == null || flight.metrics == null) {
            return null;
        }
        Batch<I> batch = flight.batch;
        ToServer.Push push =
                new ToServer.Push(index, batch.round(), batch.examples().size(), flight.metrics, batch.pushFor(server));
        Contribution contribution = requireNonNull(flight.served.remove(server)).complete(push);
        if (flight.served.isEmpty()) {
            flights.remove(number);
            spare.add(batch);
        }
        return new ReplayedServer.Arrived(contribution, flight.source, batch.examples());
    }

    void endEpoch(Epoch epoch) {
        if (!NextPass.wasClosing(epoch)) {
            plan.worker().onEpochEnd(epoch, outputs);
        }
        passes.end(epoch);
        passes.enterNext();
    }

    public void finish() {
        input.finish();
    }

    public void close() {
        input.close();
        user.close();
    }
}
