package dev.flinkps.harness.internal.cluster;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.harness.internal.check.Audit;
import dev.flinkps.harness.internal.check.AuditedWorker;
import dev.flinkps.harness.internal.check.Emitted;
import dev.flinkps.harness.internal.check.Ending;
import dev.flinkps.harness.internal.check.ModelRows;
import dev.flinkps.harness.internal.control.ControlledProgram;
import dev.flinkps.harness.internal.control.ControlledWorker;
import dev.flinkps.harness.internal.control.RunControl;
import dev.flinkps.harness.internal.sim.InputMode;
import dev.flinkps.harness.internal.sim.Setup;
import dev.flinkps.harness.internal.sim.Workload;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.model.Model;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.TrainingPlan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** One scenario on a MiniCluster, through however many jobs its disturbances make of it. */
public final class FlinkRun<I, O> implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Duration POLL = Duration.ofMillis(20);

    private record Job(JobClient client, Training<Integer> training, CompletableFuture<JobExecutionResult> result) {}

    private final Function<Configuration, StreamExecutionEnvironment> environments;
    private final MiniCluster flink;
    private final Setup<I, O> scenario;
    private final @Nullable Path trace;
    private final Path folder;
    private final RunControl<I, O> control;

    public FlinkRun(
            Function<Configuration, StreamExecutionEnvironment> environments,
            MiniCluster flink,
            Setup<I, O> scenario,
            @Nullable Path trace,
            Path folder) {
        this.environments = environments;
        this.flink = flink;
        this.scenario = scenario;
        this.trace = trace;
        this.folder = folder;
        control = new RunControl<>(
                scenario.workload.lanes(scenario.workers), scenario.workload.size(scenario), scenario.isStream());
    }

    public Ending<O> toEnd(List<Fault> disturbances) throws Exception {
        control.moveGate(1.0 / (disturbances.size() + 1));
        Job job = submit(scenario.workers, scenario.servers, new Configuration());
        for (int i = 0; i < disturbances.size(); i++) {
            await(job, control.gate().reached());
            job = disturb(job, disturbances.get(i), (i + 2.0) / (disturbances.size() + 1));
        }
        if (scenario.feed == InputMode.UNBOUNDED_STREAM) {
            Job last = job;
            retry(
                    job,
                    () -> last.training
                            .progress(last.client)
                            .thenApply(progress -> Optional.of(progress)
                                    .filter(now -> now.examplesRead() >= control.examples)
                                    .orElseThrow()));
            stop(job, true);
        }
        await(job, job.result);
        Model model = Model.open(folder.resolve("model"));
        ModelRows rows = ModelRows.of(model);
        List<Emitted<O>> emitted =
                control.delivered.stream().map(control.emitted::get).toList();
        if (trace != null) {
            return Audit.unchecked(rows, model.progress(), emitted, disturbances.size());
        }
        return scenario.workload.audit(control.lanes, rows, model.progress(), emitted, disturbances.size());
    }

    private Job disturb(Job job, Fault disturbance, double nextGate) throws Exception {
        if (disturbance.kind() == Fault.Kind.CRASH) {
            retry(job, () -> flink.triggerCheckpoint(job.client.getJobID()));
            CompletableFuture<Void> failed = control.failAfter(3);
            control.moveGate(nextGate);
            await(job, failed);
            return job;
        }
        String savepoint;
        if (disturbance.kind() == Fault.Kind.SAVEPOINT) {
            savepoint = retry(
                    job, () -> job.client.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.NATIVE));
            job.client.cancel().get();
        } else {
            savepoint = stop(job, disturbance.kind() == Fault.Kind.DRAIN);
        }
        job.result.exceptionally(cancelled -> null).get();
        control.moveGate(nextGate);
        return submit(
                disturbance.workers(),
                disturbance.servers(),
                new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
    }

    private String stop(Job job, boolean drain) throws Exception {
        return retry(
                job,
                () -> job.client.stopWithSavepoint(drain, folder.toUri().toString(), SavepointFormatType.CANONICAL));
    }

    /** Flink refuses a checkpoint while tasks are starting, so requests are repeated until one succeeds. */
    private <T> T retry(Job job, Supplier<CompletableFuture<T>> request) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try {
                return request.get().get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            } catch (ExecutionException e) {
                requireRunning(job);
                if (System.nanoTime() - deadline > 0) {
                    throw new AssertionError(
                            "progress: the job did not get there in " + PATIENCE.toMinutes() + " minutes", e);
                }
                LockSupport.parkNanos(POLL.toNanos());
            }
        }
    }

    private static void await(Job job, CompletableFuture<?> event) throws Exception {
        try {
            CompletableFuture.anyOf(event, job.result).get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("progress: the job has hung for " + PATIENCE.toMinutes() + " minutes", e);
        }
        if (!event.isDone()) {
            requireRunning(job);
        }
    }

    private static void requireRunning(Job job) throws Exception {
        if (job.result.isDone()) {
            job.result.get();
            throw new AssertionError("The job ended before it could be disturbed. Give it more batches.");
        }
    }

    private Job submit(int workers, int servers, Configuration config) throws Exception {
        StreamExecutionEnvironment env = environments.apply(config);
        Training<Integer> training = addLoop(env, workers, servers);
        training.outputs()
                .process(new ExactlyOnceSink(control.id), Types.VOID)
                .uid("sink")
                .setParallelism(1)
                .disableChaining();
        JobClient client = env.executeAsync("scenario");
        return new Job(client, training, client.getJobExecutionResult());
    }

    private Training<Integer> addLoop(StreamExecutionEnvironment env, int workers, int servers) {
        if (scenario.workload instanceof Workload.Learning<I, O> job) {
            return scenario.isStream()
                    ? train(
                            sized(ParameterServer.on(stream(env, workers)), workers, servers),
                            job,
                            laneDecoder(control.id))
                    : train(sized(ParameterServer.on(env, job.dataset()), workers, servers), job, example -> example);
        }
        KVPlan<?> plan = ((Workload.Program<?>) scenario.workload).plan();
        return sized(ParameterServer.on(env), workers, servers)
                .run(plan.withProgram(new ControlledProgram<>(control.id, plan.program())), Types.INT);
    }

    private static <I> ControlledWorker.Decoder<Long, I> laneDecoder(String run) {
        return element -> RunControl.<I, Void>of(run)
                .lanes
                .get(LaneSource.laneOf(element))
                .get(element.intValue());
    }

    private DataStream<Long> stream(StreamExecutionEnvironment env, int workers) {
        Boundedness boundedness =
                scenario.feed == InputMode.UNBOUNDED_STREAM ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
        boolean shared = scenario.feed == InputMode.SHARED_STREAM;
        DataStream<Long> lanes = env.fromSource(
                        new LaneSource(control.id, control.lanes.size(), boundedness),
                        WatermarkStrategy.noWatermarks(),
                        "lanes",
                        Types.LONG)
                .uid("lanes")
                .setParallelism(shared ? 1 : workers);
        return shared
                ? lanes.partitionCustom(
                        (Integer lane, int count) -> lane % count, (KeySelector<Long, Integer>) LaneSource::laneOf)
                : lanes;
    }

    private <E> Training<Integer> train(
            ParameterServer<E> server, Workload.Learning<I, O> job, ControlledWorker.Decoder<E, I> decoder) {
        // The audit's tables would be in the trace, which then would not fit the user's plan.
        TrainingPlan<I, Emitted<O>> plan =
                AuditedWorker.plan(job.plan(), job.dataset().codec(), trace == null);
        return server.run(
                plan.withWorker(
                        new ControlledWorker<>(control.id, plan.worker(), decoder),
                        plan.tables().toArray(ParameterTable[]::new)),
                Types.INT);
    }

    private <E> ParameterServer<E> sized(ParameterServer<E> server, int workers, int servers) {
        if (trace != null) {
            server.recordTo(trace);
        }
        return server.workers(workers)
                .servers(servers)
                .shards(scenario.shards())
                .cacheMemory(new MemorySize(scenario.cacheBytes))
                .fastPull(scenario.fastPull)
                .saveTo(folder.resolve("model").toString())
                .runId(control.id);
    }

    @Override
    public void close() {
        control.close();
    }
}
