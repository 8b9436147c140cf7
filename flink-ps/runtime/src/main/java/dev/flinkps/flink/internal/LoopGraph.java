package dev.flinkps.flink.internal;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.server.ServerPlan;
import dev.flinkps.internal.store.Sharding;
import dev.flinkps.internal.trace.TraceHeader;
import dev.flinkps.internal.wire.ToServer;
import dev.flinkps.internal.wire.ToWorker;
import dev.flinkps.internal.worker.Work;
import dev.flinkps.metric.Epoch;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.MultipleConnectedStreams;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.transformations.MultipleInputTransformation;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Lays out the operators of a loop. The job graph stays acyclic: the tail closes the loop inside the JVM. */
public record LoopGraph<O>(
        DataStream<O> outputs,
        DataStream<Epoch> epochs,
        @Nullable VersionGraph versions) {

    public static <I, O> LoopGraph<O> build(
            StreamExecutionEnvironment env,
            LoopInput<I> input,
            Work<I, O> work,
            TypeInformation<O> outputType,
            LoopSettings settings) {
        ServerPlan plan = work.serverPlan();
        JobRequirements.check(env.getConfiguration());
        JobRequirements.preferRocksDb(env);
        if (settings.servers > settings.shards) {
            throw new BadInputException("There can be at most one server for each of the " + settings.shards
                    + " shards, but " + settings.servers + " were asked for.");
        }
        if (!InstantiationUtil.isSerializable(work)) {
            throw new BadInputException(
                    "The worker, an update function or an initializer is not serializable. Look for a field or a captured variable that is not.");
        }
        ModelFiles files = ModelFiles.check(settings, plan.tables());
        OutputTag<O> outputTag = new OutputTag<>("outputs", outputType);
        SingleOutputStreamOperator<Addressed<ToServer>> workers = workers(env, input, work, outputTag, settings);

        boolean program = input instanceof LoopInput.None;
        PublishSettings publishing = settings.publishing == null
                ? null
                : new PublishSettings(settings.publishing.internal().fitTo(plan, program), program);
        if (publishing != null && settings.trace != null && !plan.consistency().isSynchronous()) {
            throw new BadInputException("A job that publishes can be recorded only if it is synchronous.");
        }
        ServerOperator server =
                new ServerOperator(settings.name, plan, settings.cacheBytes, files, settings.trace != null, publishing);
        SingleOutputStreamOperator<Addressed<ToWorker>> servers = named(
                        workers.keyBy(new ShardKeys(settings.shards), Types.INT)
                                .transform("server", WireType.TO_WORKER, server),
                        settings,
                        "server",
                        settings.servers)
                .setMaxParallelism(settings.shards)
                .setBufferTimeout(0);

        SingleOutputStreamOperator<Void> tail = named(
                servers.partitionCustom((Integer worker, int workerCount) -> worker, new Addressed.Target<ToWorker>())
                        .transform("tail", Types.VOID, new TailOperator(settings.name)),
                settings,
                "tail",
                settings.workers);
        tail.getTransformation().setCoLocationGroupKey(settings.name);

        if (files.output() != null) {
            single(servers.getSideOutput(ServerOperator.SAVED), new CommitOperator(files), settings, "commit");
        }
        if (settings.trace != null) {
            TraceHeader header = TraceHeader.of(
                    settings.runId,
                    plan,
                    new Sharding(settings.shards, settings.servers),
                    settings.workers,
                    files.warmStart(),
                    settings.properties);
            single(
                    servers.getSideOutput(ServerOperator.TRACE),
                    TraceOperator.check(settings.trace, header, settings.overwrite),
                    settings,
                    "trace");
        }
        // Edges take their buffer timeout from the operator before them. This one keeps the loop's 0 off the outputs.
        DataStream<O> outputs = named(
                workers.getSideOutput(outputTag).map(output -> output, outputType),
                settings,
                "outputs",
                settings.workers);
        return new LoopGraph<>(
                outputs,
                servers.getSideOutput(ServerOperator.EPOCHS),
                publishing == null ? null : new VersionGraph(servers, settings, publishing, files.commit()));
    }

    private static <I, O> SingleOutputStreamOperator<Addressed<ToServer>> workers(
            StreamExecutionEnvironment env,
            LoopInput<I> input,
            Work<I, O> work,
            OutputTag<O> outputTag,
            LoopSettings settings) {
        DataStream<String> keepAlive = named(
                env.fromSource(new KeepAliveSource(), WatermarkStrategy.noWatermarks(), "keep-alive", Types.STRING),
                settings,
                "keep-alive",
                settings.workers);
        keepAlive.getTransformation().setCoLocationGroupKey(settings.name);

        WorkerOperatorFactory<I, O> factory = new WorkerOperatorFactory<>(
                new WorkerOperator.Spec<>(settings.name, work, settings.shards, settings.fastPull, outputTag));
        MultipleInputTransformation<Addressed<ToServer>> worker =
                new MultipleInputTransformation<>("worker", factory, WireType.TO_SERVER, settings.workers);
        worker.addInput(keepAlive.getTransformation());
        input.stream().ifPresent(examples -> worker.addInput(examples.getTransformation()));
        // Not HEAD_WITH_SOURCES: Flink triggers no checkpoint on a chained source whose task also has a network input.
        worker.setChainingStrategy(ChainingStrategy.HEAD);
        worker.setCoLocationGroupKey(settings.name);
        env.addOperator(worker);
        return named(new MultipleConnectedStreams(env).transform(worker), settings, "worker", settings.workers)
                .setBufferTimeout(0);
    }

    private static <T> void single(
            DataStream<T> input, OneInputStreamOperator<T, Void> operator, LoopSettings settings, String role) {
        // Chained to a lone server, it would take on its maximum parallelism, and savepoints would not rescale.
        named(input.transform(role, Types.VOID, operator), settings, role, 1)
                .setMaxParallelism(1)
                .disableChaining();
    }

    static <T> SingleOutputStreamOperator<T> named(
            SingleOutputStreamOperator<T> operator, LoopSettings settings, String role, int parallelism) {
        return operator.name(settings.name + " " + role)
                .uid(settings.name + "/" + role)
                .setParallelism(parallelism);
    }
}
