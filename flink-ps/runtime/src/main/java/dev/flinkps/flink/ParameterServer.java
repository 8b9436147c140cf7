package dev.flinkps.flink;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.flink.internal.graph.JoinGraph;
import dev.flinkps.flink.internal.graph.LoopGraph;
import dev.flinkps.flink.internal.graph.LoopInput;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.job.RunId;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.worker.Work;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.model.Model;
import dev.flinkps.publish.Publishing;
import dev.flinkps.worker.JoinPlan;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Adds a parameter server to a Flink job. Unlike a plan, it is a builder: each setting changes it.
 *
 * <pre>{@code
 * Training<Void> training = ParameterServer.on(examples).workers(4).servers(2).saveTo("model").run(plan);
 * }</pre>
 *
 * @param <I> an example
 */
public final class ParameterServer<I> {
    private final StreamExecutionEnvironment env;
    private final LoopInput<I> input;
    private final LoopSettings settings = new LoopSettings();

    private ParameterServer(StreamExecutionEnvironment env, LoopInput<I> input, int parallelism) {
        this.env = env;
        this.input = input;
        settings.workers = Math.max(1, parallelism);
        settings.servers = Math.min(settings.workers, settings.shards);
    }

    /** Learns from a stream, bounded or not. By default there is a worker and a server for each of its subtasks. */
    public static <I> ParameterServer<I> on(DataStream<I> examples) {
        return new ParameterServer<>(
                examples.getExecutionEnvironment(), new LoopInput.OfStream<>(examples), examples.getParallelism());
    }

    /** Learns from a dataset, for as many epochs as the plan says. The default parallelism is the environment's. */
    public static <I> ParameterServer<I> on(StreamExecutionEnvironment env, Dataset<I> examples) {
        return new ParameterServer<>(env, new LoopInput.OfDataset<>(examples), env.getParallelism());
    }

    /**
     * Learns from a bounded stream for as many epochs as the plan says. Each worker first stores its part on its disk, and
     * every checkpoint copies that, so the number of workers is fixed.
     *
     * @param shuffle whether each epoch has another order, drawn from the plan's seed
     * @param comesLast picks examples, such as held-out ones, that stay in order at the end of each epoch
     */
    public static <I> ParameterServer<I> onStored(
            DataStream<I> examples, boolean shuffle, FilterFunction<I> comesLast) {
        return new ParameterServer<>(
                examples.getExecutionEnvironment(),
                new LoopInput.Stored<>(examples, shuffle, comesLast),
                examples.getParallelism());
    }

    /** As {@link #onStored(DataStream, boolean, FilterFunction)}, with each epoch in the order of arrival. */
    public static <I> ParameterServer<I> onStored(DataStream<I> examples) {
        return onStored(examples, false, example -> false);
    }

    /** For a {@link KVPlan}, which needs no input. The default parallelism is the environment's. */
    public static ParameterServer<Void> on(StreamExecutionEnvironment env) {
        return new ParameterServer<>(env, new LoopInput.None<>(), env.getParallelism());
    }

    /** Whether all sources of a stream end. */
    public static boolean isBounded(DataStream<?> stream) {
        return LoopInput.isBounded(stream);
    }

    /** Whether pulls from a server in the worker's process skip serialization. On by default; results are the same. */
    public ParameterServer<I> fastPull(boolean fastPull) {
        settings.fastPull = fastPull;
        return this;
    }

    /** Starts the names and uids of the operators; "flink-ps" by default. Two loops in one job need two names. */
    public ParameterServer<I> name(String name) {
        Check.that(!name.isBlank(), "the name must not be blank");
        settings.name = name;
        return this;
    }

    public ParameterServer<I> workers(int workers) {
        settings.workers = Check.between("the number of workers", workers, 1, LoopSettings.MAX_PARALLELISM);
        return this;
    }

    public ParameterServer<I> servers(int servers) {
        settings.servers = Check.between("the number of servers", servers, 1, LoopSettings.MAX_PARALLELISM);
        return this;
    }

    /** The logical shards, and so the most servers that the job can ever have; 128 by default. Fixed in savepoints. */
    public ParameterServer<I> shards(int shards) {
        settings.shards = Check.between("the number of shards", shards, 1, LoopSettings.MAX_PARALLELISM);
        return this;
    }

    /** The heap that each server may use to cache rows; 128 MiB by default. It changes speed, never results. */
    public ParameterServer<I> cacheMemory(MemorySize size) {
        settings.cacheBytes = size.getBytes();
        return this;
    }

    /**
     * How long a worker waits for a stream to fill a batch, before it learns what it has and lets rounds go on without
     * it. The default is 50 ms for an unbounded stream. For a bounded one it waits as long as it safely can.
     */
    public ParameterServer<I> linger(Duration linger) {
        Check.that(linger.toMillis() >= 2, "the linger time must be at least 2 ms, but is " + linger);
        settings.lingerMillis = linger.toMillis();
        return this;
    }

    /**
     * The most examples of a stream that a worker takes in to reach a checkpoint barrier; 500,000 by default. If the
     * barrier lies further behind, that checkpoint is declined and training goes on.
     */
    public ParameterServer<I> alignmentLimit(int examples) {
        settings.alignmentLimit = Check.between("the alignment limit", examples, 1, Integer.MAX_VALUE);
        return this;
    }

    /**
     * Starts from a saved model, or from the version that the readers of a directory of versions have, with its optimizer slots and its
     * round. A restore from a checkpoint ignores it.
     */
    public ParameterServer<I> warmStartFrom(String directory) {
        settings.warmStart = directory;
        settings.warmStartVersion = 0;
        return this;
    }

    /** Starts from one published version, even one that was held back. */
    public ParameterServer<I> warmStartFrom(String directory, long version) {
        Check.that(version >= 1, "versions are numbered from 1, but got " + version);
        settings.warmStart = directory;
        settings.warmStartVersion = version;
        return this;
    }

    /**
     * Whether a restore may bring a table another update function. Its rows then keep their values, and get fresh slots. Pushes of
     * a round that was still open are dropped if the new function takes other columns. By default such a restore is refused.
     */
    public ParameterServer<I> resetSlots(boolean resetSlots) {
        settings.resetsSlots = resetSlots;
        return this;
    }

    /**
     * Adds to the values of a table's row 0 when the job is restored, and gives that row fresh slots. The numbers are the sum for all restores so far, so
     * each part of them is added exactly once, however often the job starts. A new job only remembers them.
     */
    public ParameterServer<I> shiftOnRestore(String table, float[] total) {
        settings.shifts.put(table, total.clone());
        return this;
    }

    /** Puts all of the loop's operators in this slot sharing group of Flink's. */
    public ParameterServer<I> slotSharingGroup(String group) {
        Check.that(!group.isBlank(), "the slot sharing group must not be blank");
        settings.slotSharingGroup = group;
        return this;
    }

    /**
     * Saves the model when the input has ended, to any path that Flink's file systems can reach. If a gate holds the last
     * {@linkplain #publish version} back, the directory stays as it was, and {@link Training#versionTally} says why.
     */
    public ParameterServer<I> saveTo(String directory) {
        settings.output = directory;
        return this;
    }

    /**
     * Saves no model unless training has recorded this metric, such as its loss, for at least one example. Until it has, versions are held
     * back too, except after a warm start. The job does not fail for it.
     */
    public ParameterServer<I> saveOnlyWith(String metric) {
        Check.that(!metric.isEmpty(), "the metric must have a name");
        settings.requiredMetric = metric;
        return this;
    }

    /**
     * Records what timing decides, so that the test harness can replay the run bit for bit. The file is written by one
     * task, on a mounted file system that it must find again after a restore. A recorded job cannot be rescaled. The trace
     * of a stream also holds all its examples.
     */
    public ParameterServer<I> recordTo(Path file) {
        settings.trace = file.toAbsolutePath().toString();
        return this;
    }

    /** The size at which the trace ends, while training goes on; 16 GiB by default, and at least 64 KiB. */
    public ParameterServer<I> recordLimit(MemorySize size) {
        Check.that(size.getKibiBytes() >= 64, "the limit of a trace must be at least 64 KiB, but is " + size);
        settings.traceLimitBytes = size.getBytes();
        return this;
    }

    /** Emits versions of the model while it trains, for {@link Training#versions}. */
    public ParameterServer<I> publish(Publishing when) {
        settings.publishing = when;
        return this;
    }

    /**
     * Whether the saved model, the versions and the trace may replace those of another run. By default that is refused. It covers
     * what is there as the job is built, and never the place of a job that is still running.
     */
    public ParameterServer<I> overwrite(boolean overwrite) {
        settings.overwrite = overwrite;
        return this;
    }

    /** Adds to the saved model's {@link Model#properties}, and to those of the trace and of {@link Models#checkpointProperties checkpoints}. */
    public ParameterServer<I> property(String name, String value) {
        settings.properties.put(name, value);
        return this;
    }

    /** Adds each of these as {@link #property} does. */
    public ParameterServer<I> properties(Map<String, String> properties) {
        properties.forEach(this::property);
        return this;
    }

    /**
     * Sets the saved model's {@link Model#runId}. By default it is random, and a restored job keeps the one that it had. A run may
     * replace its own model, and add to its own versions.
     */
    public ParameterServer<I> runId(String id) {
        settings.runId = new RunId(id, true);
        return this;
    }

    /**
     * Adds the loop to the job, taking the type of the outputs from the worker's class.
     *
     * @throws BadInputException for settings of the job that the loop cannot work with
     */
    public <O> Training<O> run(TrainingPlan<I, O> plan) {
        return run(
                plan, TypeExtractor.createTypeInfo(Worker.class, plan.worker().getClass(), 1, null, null));
    }

    /** As {@link #run(TrainingPlan)}, for a worker whose class does not show the type of its outputs. */
    public <O> Training<O> run(TrainingPlan<I, O> plan, TypeInformation<O> outputType) {
        return add(input, input.workOf(plan, settings), outputType);
    }

    /** Adds a loop whose workers each run a program without outputs. The job ends when they all have. */
    public Training<Void> run(KVPlan<Void> plan) {
        return run(plan, Types.VOID);
    }

    /** As {@link #run(KVPlan)}, for a program with outputs. */
    public <O> Training<O> run(KVPlan<O> plan, TypeInformation<O> outputType) {
        if (!(input instanceof LoopInput.None)) {
            throw new BadInputException("A program takes no examples. Use ParameterServer.on(env).");
        }
        if (settings.trace != null) {
            throw new BadInputException(
                    "Only training can be recorded. To reproduce a program, run it in the simulator or make it synchronous.");
        }
        return add(new LoopInput.None<>(), Access.workOf(plan), outputType);
    }

    /**
     * Trains on a dataset by join, in place of the parameter server's loop. Workers become data partitions, which hold their
     * shares on the heap, and servers the owners of the model's blocks.
     */
    public Training<Void> run(JoinPlan<I> plan) {
        if (!(input instanceof LoopInput.OfDataset<I> data) || settings.output == null) {
            throw new BadInputException("Training by join needs a Dataset, and a directory from saveTo.");
        }
        JoinGraph.build(env, data.dataset(), plan, settings.copy());
        return new Training<>(null, settings.name);
    }

    private <J, O> Training<O> add(LoopInput<J> source, Work<J, O> work, TypeInformation<O> outputType) {
        return new Training<>(LoopGraph.build(env, source, work, outputType, settings.copy()), settings.name);
    }
}
