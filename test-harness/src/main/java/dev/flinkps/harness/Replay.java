package dev.flinkps.harness;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.flink.internal.SerializerCodec;
import dev.flinkps.harness.internal.check.Ending;
import dev.flinkps.harness.internal.check.ModelRows;
import dev.flinkps.harness.internal.control.Copies;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.internal.trace.TraceFile;
import dev.flinkps.internal.trace.TraceHeader;
import dev.flinkps.internal.trace.TraceReader;
import dev.flinkps.model.Model;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a run that Flink recorded, on one thread and to the same bits. It needs the run's plan, and memory for the model and the
 * outputs. It also needs the run's dataset, while the trace of a stream holds its examples.
 *
 * <p>If the worker's {@linkplain dev.flinkps.worker.Worker#arithmetic arithmetic} has changed since, the last bits may differ. The order and the
 * counts are still checked, and with {@link #comparedWith} the metrics.
 */
public final class Replay<I, O> {
    /**
     * One call of a row's update function.
     *
     * @param sources the batches that pushed to the row in it
     */
    public record Update(long round, float[] push, float[] before, float[] after, List<Source> sources) {}

    /** A batch: examples {@code first} to {@code last}, counting from 1, of what a worker read in an epoch. */
    public record Source(int worker, int epoch, long first, long last) {
        @Override
        public String toString() {
            return "worker " + worker + ", examples " + first + " to " + last + " of its epoch " + (epoch + 1);
        }
    }

    private final Path trace;
    private final TrainingPlan<I, O> plan;
    private final ReplayedInput.Opener<I> input;
    private final boolean readsExamples;
    private final List<Watch> watches = new ArrayList<>();
    private @Nullable SavedRun saved;
    private long stopRound = Long.MAX_VALUE;

    private Replay(Path trace, TrainingPlan<I, O> plan, ReplayedInput.Opener<I> input, boolean readsExamples) {
        this.readsExamples = readsExamples;
        this.trace = trace;
        this.plan = plan;
        this.input = input;
    }

    /** For a job that read a stream, share {@code i} of the dataset must be what worker {@code i} received. */
    public static <I, O> Replay<I, O> of(Path trace, TrainingPlan<I, O> plan, Dataset<I> input) {
        return new Replay<>(trace, plan, ReplayedInput.of(input), false);
    }

    /**
     * Replays a job that read a stream, from the examples in its trace.
     *
     * @param type that of the stream
     * @throws BadInputException unless the trace {@link #holdsExamples}
     */
    public static <I, O> Replay<I, O> ofStream(Path trace, TrainingPlan<I, O> plan, TypeInformation<I> type)
            throws IOException {
        if (!holdsExamples(trace)) {
            throw new BadInputException(trace
                    + " holds no examples, since it is of a dataset or of release 0.1. Give Replay.of its input.");
        }
        SerializerCodec<I> codec =
                new SerializerCodec<>(type.createSerializer(new SerializerConfigImpl()), trace.toString());
        return new Replay<>(trace, plan, ReplayedInput.recorded(codec), true);
    }

    /** Whether the trace is of a stream, and later than release 0.1. */
    public static boolean holdsExamples(Path trace) throws IOException {
        return TraceFile.readHeader(trace).holdsExamples();
    }

    /** The properties that the recorded job set, from which a program can rebuild its plan. */
    public static Map<String, String> propertiesOf(Path trace) throws IOException {
        return TraceFile.readHeader(trace).properties();
    }

    /** The {@linkplain dev.flinkps.worker.Worker#arithmetic arithmetic} of the worker that was recorded. */
    public static int arithmeticOf(Path trace) throws IOException {
        return TraceFile.readHeader(trace).arithmetic();
    }

    /** Why this replay compares neither the pushes' checksums nor the model's hash, or nothing if it does. */
    public Optional<String> whyBitsMayDiffer() throws IOException {
        int recorded = arithmeticOf(trace);
        return recorded == plan.worker().arithmetic()
                ? Optional.empty()
                : Optional.of(
                        trace + " was recorded with version " + recorded
                                + " of the model's arithmetic, and this is version "
                                + plan.worker().arithmetic()
                                + ". The last bits may differ, so neither the pushes' checksums nor the model's hash are compared.");
    }

    /**
     * Also fails unless the replay ends as the model that the recorded run saved, since a trace holds no metrics. It compares the counts of
     * examples, rounds and rows, these metrics, and unless {@linkplain #whyBitsMayDiffer the bits may differ}, the hash.
     *
     * @param tolerance the share of a metric's mean by which it may differ
     */
    public Replay<I, O> comparedWith(Model model, double tolerance, String... metrics) {
        Check.notNegative("the tolerance", tolerance);
        saved = new SavedRun(model, tolerance, List.of(metrics));
        return this;
    }

    /**
     * Stops each server before its first push of this round or a later one. For synchronous rounds that is the model
     * after {@code round} of them. The trace need not be whole beyond that point.
     */
    public Replay<I, O> stopAtRound(long round) {
        Check.notNegative("the round", (double) round);
        stopRound = round;
        return this;
    }

    /**
     * Reports each update of a row as it is made, and so also before a replay fails. With it come all examples of the update's
     * {@link Update#sources sources}, in their order.
     */
    @SuppressWarnings("unchecked") // They come from this replay's input.
    public Replay<I, O> watchWithExamples(String table, long key, BiConsumer<Update, List<I>> updates) {
        if (plan.tables().stream().noneMatch(candidate -> candidate.name().equals(table))) {
            throw new BadInputException("There is no table " + table + ", only "
                    + plan.tables().stream().map(ParameterTable::name).toList() + ".");
        }
        watches.add(new Watch(table, key, (update, examples) -> updates.accept(update, (List<I>) examples)));
        return this;
    }

    /**
     * Replays the trace.
     *
     * @throws BadInputException naming the first divergence, if the trace is not whole or the input or the code differs
     */
    public Outcome<O> run() throws IOException {
        try (TraceReader file = TraceReader.open(trace, readsExamples)) {
            Outcome<O> outcome = run(file);
            if (saved != null) {
                saved.requireSame(outcome, whyBitsMayDiffer().isEmpty());
            }
            return outcome;
        }
    }

    private Outcome<O> run(TraceReader file) throws IOException {
        TraceHeader header = file.header();
        requireSame("consistency", header.consistency(), plan.consistency());
        requireSame("seed", header.seed(), plan.seed());
        requireSame(
                "tables",
                header.tables(),
                plan.tables().stream().map(TableShape::of).toList());

        Sharding sharding = new Sharding(header.shards(), header.servers());
        byte[] code = Check.serialized(plan);
        List<O> outputs = new ArrayList<>();
        List<ReplayedWorker<I, O>> workers = IntStream.range(0, header.workers())
                .mapToObj(worker -> new ReplayedWorker<>(
                        worker, file, sharding, Copies.<TrainingPlan<I, O>>deserialize(code), input, outputs::add))
                .toList();
        List<ReplayedServer> servers = new ArrayList<>();
        try {
            for (int server = 0; server < header.servers(); server++) {
                servers.add(new ReplayedServer(
                        server, file, sharding, Copies.deserialize(code), workers, watches, stopRound));
            }
            boolean moved = true;
            while (moved) {
                // One event for each in turn, so that the first divergence found is also an early one.
                moved = false;
                for (ReplayedServer server : servers) {
                    moved |= server.advance();
                }
            }
            if (servers.stream().noneMatch(ReplayedServer::reachedStop)
                    || servers.stream().anyMatch(ReplayedServer::ranOutBeforeStop)) {
                requireWhole(file, servers);
                workers.forEach(ReplayedWorker::finish);
            }
        } finally {
            workers.forEach(ReplayedWorker::close);
        }
        return new Outcome<>(new Ending<>(
                ModelRows.of(servers.stream().map(ReplayedServer::tables).toList()),
                servers.get(0).progress(),
                outputs,
                0));
    }

    private void requireSame(String what, Object recorded, Object planned) {
        if (!recorded.equals(planned)) {
            throw new BadInputException(
                    trace + " was recorded with " + what + " " + recorded + ", but the plan has " + planned + ".");
        }
    }

    private void requireWhole(TraceReader file, List<ReplayedServer> servers) {
        if (file.damage().isPresent() || !servers.stream().allMatch(ReplayedServer::isFinished)) {
            long round =
                    servers.stream().mapToLong(ReplayedServer::lastRound).min().orElse(0);
            throw new BadInputException(
                    trace + " is truncated: it " + file.damage().orElse("ends before its run did")
                            + ", and the replay cannot get past round " + round + ". Stop it at that round or before.");
        }
    }
}
