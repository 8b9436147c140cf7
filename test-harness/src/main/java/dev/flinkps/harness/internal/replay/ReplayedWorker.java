package dev.flinkps.harness.internal.replay;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.harness.Replay;
import dev.flinkps.internal.data.MetricTally;
import dev.flinkps.internal.data.ShareReader;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.NextPass;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.shards.Contribution;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.trace.TraceEvent;
import dev.flinkps.internal.trace.TraceFile;
import dev.flinkps.internal.trace.TraceHeader;
import dev.flinkps.internal.worker.Batch;
import dev.flinkps.internal.worker.LocalStates;
import dev.flinkps.internal.worker.OpenWorker;
import dev.flinkps.internal.worker.Passes;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.worker.TrainingPlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cuts a worker's input into the recorded batches, and computes each once it has its recorded reads. */
public final class ReplayedWorker<I, O> {
    private record Planned(long round, int examples, int epoch) {}

    /** A batch between its request and its last push. */
    private static final class Flight<I> {
        final Batch<I> batch;
        final Replay.Source source;
        final Map<Integer, ServerTables.Served> served = new HashMap<>();

        @Nullable
        Metrics metrics;

        Flight(Batch<I> batch, Replay.Source source) {
            this.batch = batch;
            this.source = source;
        }
    }

    private final int index;
    private final TraceHeader header;
    private final Sharding sharding;
    private final TrainingPlan<I, O> plan;
    private final Consumer<O> outputs;
    private final MetricTally metrics = new MetricTally();
    private final OpenWorker user = new OpenWorker();
    private final Passes passes;
    private final ShareReader<I> reader;
    private final List<Planned> planned = new ArrayList<>();
    private final Map<Integer, Flight<I>> flights = new HashMap<>();
    private final ArrayDeque<Batch<I>> spare = new ArrayDeque<>();
    private int requested;
    private int computed;
    private int readEpoch;
    private long readInEpoch;

    public ReplayedWorker(
            int index,
            TraceFile trace,
            Sharding sharding,
            TrainingPlan<I, O> plan,
            Dataset<I> input,
            Consumer<O> outputs) {
        this.index = index;
        this.sharding = sharding;
        this.plan = plan;
        this.outputs = outputs;
        header = trace.header();
        passes = new Passes(plan, header.streaming());
        int epoch = 0;
        for (TraceEvent event : trace.events().get(0)) {
            if (event instanceof TraceEvent.Pushed push && push.worker() == index) {
                planned.add(new Planned(push.round(), push.examples(), epoch));
            }
            epoch += event instanceof TraceEvent.EpochEnded ? 1 : 0;
        }
        reader = new ShareReader<>(input, metrics);
        reader.addShare(index, header.workers(), 0);
        user.open(plan.worker(), new LocalStates(index, header.workers()));
    }

    /** Reads the rows of the worker's n-th batch from a server. False if the trace ends before that batch. */
    boolean read(int number, ServerTables server) {
        if (number >= planned.size()) {
            return false;
        }
        while (requested <= number) {
            flights.put(requested, request(planned.get(requested++)));
        }
        Flight<I> flight = requireNonNull(flights.get(number));
        ServerTables.Served served = server.read(flight.batch.keysFor(server.server()));
        flight.served.put(server.server(), served);
        flight.batch.receive(server.server(), served.values());
        return true;
    }

    private Flight<I> request(Planned next) {
        if (!header.streaming() && next.epoch > readEpoch) {
            requireExhausted();
            reader.addShare(index, header.workers(), next.epoch);
            readEpoch = next.epoch;
            readInEpoch = 0;
        }
        List<I> examples = Stream.generate(reader::next)
                .limit(next.examples)
                .takeWhile(Objects::nonNull)
                .toList();
        if (examples.size() < next.examples) {
            throw new BadInputException("The input differs from the recorded run's in round " + next.round + ": worker "
                    + index + "'s share ends after " + (readInEpoch + examples.size()) + " examples, but it had more.");
        }
        Batch<I> batch = spare.isEmpty() ? new Batch<>(plan, index, sharding) : spare.remove();
        batch.request(plan.worker(), examples, next.round);
        readInEpoch += next.examples;
        return new Flight<>(batch, new Replay.Source(index, readEpoch, readInEpoch - next.examples + 1, readInEpoch));
    }

    private void requireExhausted() {
        if (reader.next() != null) {
            throw new BadInputException("The input differs from the recorded run's: worker " + index
                    + "'s share goes on after the " + readInEpoch + " examples that it had.");
        }
    }

    /** The n-th batch's push to a server, or null while it waits for a read or for the end of an epoch. */
    ReplayedServer.@Nullable Arrived push(int number, int server) {
        for (Flight<I> next = flights.get(computed);
                next != null && next.batch.hasAllReplies() && planned.get(computed).epoch <= passes.number();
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
        return new ReplayedServer.Arrived(contribution, flight.source);
    }

    void endEpoch(Epoch epoch) {
        if (!NextPass.wasClosing(epoch)) {
            plan.worker().onEpochEnd(epoch, outputs);
        }
        passes.end(epoch);
        passes.enterNext();
    }

    /** A stream may have been stopped anywhere, but a dataset was read to its end. */
    public void finish() {
        if (!header.streaming()) {
            requireExhausted();
        }
    }

    public void close() {
        reader.close();
        user.close();
    }
}
