package dev.flinkps.flink.internal.graph;

import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.TraceChunk;
import dev.flinkps.flink.internal.WireType;
import dev.flinkps.flink.internal.feedback.KeepAliveSource;
import dev.flinkps.flink.internal.feedback.TailOperator;
import dev.flinkps.flink.internal.job.JobRequirements;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.job.PublishSettings;
import dev.flinkps.flink.internal.job.Submission;
import dev.flinkps.flink.internal.loop.RowOutput;
import dev.flinkps.flink.internal.loop.ServerOperator;
import dev.flinkps.flink.internal.loop.StoredStream;
import dev.flinkps.flink.internal.loop.WorkerOperator;
import dev.flinkps.flink.internal.loop.WorkerOperatorFactory;
import dev.flinkps.flink.internal.save.CommitOperator;
import dev.flinkps.flink.internal.save.ModelFiles;
import dev.flinkps.flink.internal.state.ShardKeys;
import dev.flinkps.flink.internal.trace.TraceOperator;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.settings.CutRule;
import dev.flinkps.internal.trace.TraceHeader;
import dev.flinkps.internal.worker.Work;
import dev.flinkps.metric.Epoch;
import dev.flinkps.publish.Publishing;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.MultipleConnectedStreams;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.transformations.MultipleInputTransformation;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Lays out the operators of a loop. The job graph stays acyclic: the tail closes the loop inside the JVM. */
public record LoopGraph<O>(
        DataStream<O> outputs,
        DataStream<Epoch> epochs,
        @Nullable VersionGraph versions,
        Ends ends) {
    /** The last operators of the loop, to which a reader of its rows is attached. */
    record Ends(
            ServerOperator server,
            SingleOutputStreamOperator<?> servers,
            DataStream<Void> tail,
            LoopSettings settings) {}

    public <R> DataStream<R> rows(RowOutput<R> rows) {
        ends.server.rowOutput = versions == null ? rows : null;
        // The Table API builds a job from what leads to its sink alone, so the tail must lead there too.
        FlatMapFunction<Void, R> nothing = (none, out) -> {};
        return (versions == null ? ends.servers.getSideOutput(rows.tag()) : versions.rows(rows))
                .union(named(
                        ends.tail.flatMap(nothing, rows.type()), ends.settings, "after-tail", ends.settings.workers));
    }

    public static <I, O> LoopGraph<O> build(
            StreamExecutionEnvironment env,
            LoopInput<I> input,
            Work<I, O> work,
            TypeInformation<O> outputType,
            LoopSettings settings) {
        ServerPlan plan = work.serverPlan();
        JobRequirements.prepare(env, settings, work);
        Submission submission = new Submission(env, settings.runId);
        ModelFiles files = ModelFiles.check(submission, settings, plan.tables());
        boolean program = input instanceof LoopInput.None;
        PublishSettings publishing = settings.publishing == null
                ? null
                : new PublishSettings(plan.fit(ruleOf(settings.publishing, settings), program), program);
        OutputTag<O> outputTag = new OutputTag<>("outputs", outputType);
        SingleOutputStreamOperator<Addressed<ToServer>> workers =
                workers(env, input, work, outputTag, settings, publishing);
        ServerOperator server = new ServerOperator(settings, plan, files, publishing);
        SingleOutputStreamOperator<Addressed<ToWorker>> servers = named(
                        workers.keyBy(new ShardKeys(settings.shards), Types.INT)
                                .transform("server", WireType.TO_WORKER, server),
                        settings,
                        "server",
                        settings.servers)
                .setMaxParallelism(settings.shards)
                .setBufferTimeout(0);

        SingleOutputStreamOperator<Void> tail = named(
                servers.partitionCustom((Integer worker, int tails) -> worker % tails, new Addressed.Target<ToWorker>())
                        .transform("tail", Types.VOID, new TailOperator(settings.name)),
                settings,
                "tail",
                settings.workers);
        tail.getTransformation().setCoLocationGroupKey(settings.name);

        VersionGraph versions = publishing == null ? null : new VersionGraph(servers, settings, publishing, submission);
        if (files.output() != null && versions != null && versions.hasGate()) {
            versions.saveIfPassed(files);
        } else if (files.output() != null) {
            single(
                    servers.getSideOutput(ServerOperator.SAVED),
                    new CommitOperator(settings.name, files),
                    settings,
                    "commit");
        }
        if (settings.trace != null) {
            TraceHeader header = TraceHeader.of(
                    settings.runId.proposed(),
                    plan,
                    new Sharding(settings.shards, settings.servers),
                    settings.workers,
                    files.warmStart(),
                    settings.properties,
                    work instanceof Work.Training<I, O> training
                            ? training.plan().worker().arithmetic()
                            : 0);
            TraceOperator recorder =
                    new TraceOperator(settings.trace, header, settings.traceLimitBytes, settings.overwrite);
            if (submission.knowsRun()) {
                submission.check(recorder::checkAllowed);
            }
            DataStream<TraceChunk> events = servers.getSideOutput(ServerOperator.TRACE);
            single(
                    header.holdsExamples() ? events.union(workers.getSideOutput(ServerOperator.TRACE)) : events,
                    recorder,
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
                versions,
                new Ends(server, servers, tail, settings));
    }

    private static CutRule ruleOf(Publishing publishing, LoopSettings settings) {
        CutRule rule = Access.ruleOf(publishing);
        return settings.warmStart == null ? rule.with(rule.checks().requiring(settings.requiredMetric)) : rule;
    }

    private static <I, O> SingleOutputStreamOperator<Addressed<ToServer>> workers(
            StreamExecutionEnvironment env,
            LoopInput<I> input,
            Work<I, O> work,
            OutputTag<O> outputTag,
            LoopSettings settings,
            @Nullable PublishSettings publishing) {
        DataStream<String> keepAlive = keepAlive(env, settings, settings.workers);
        StoredStream<I> stored = work instanceof Work.Training<I, O> training
                        && training.input().dataset() instanceof StoredStream<I> kept
                ? kept
                : null;

        WorkerOperatorFactory<I, O> factory = new WorkerOperatorFactory<>(new WorkerOperator.Spec<>(
                settings.name,
                work,
                settings.shards,
                settings.fastPull,
                outputTag,
                input.stream().map(LoopInput::isBounded).orElse(true),
                stored,
                publishing,
                settings.workers,
                settings.trace != null));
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

    static DataStream<String> keepAlive(StreamExecutionEnvironment env, LoopSettings settings, int parallelism) {
        DataStream<String> tokens = named(
                env.fromSource(
                        new KeepAliveSource(settings.name, settings.properties),
                        WatermarkStrategy.noWatermarks(),
                        "keep-alive",
                        Types.STRING),
                settings,
                "keep-alive",
                parallelism);
        tokens.getTransformation().setCoLocationGroupKey(settings.name);
        return tokens;
    }

    static <T> void single(
            DataStream<T> input, OneInputStreamOperator<T, Void> operator, LoopSettings settings, String role) {
        // Chained to a lone server, it would take on its maximum parallelism, and savepoints would not rescale.
        named(input.transform(role, Types.VOID, operator), settings, role, 1)
                .setMaxParallelism(1)
                .disableChaining();
    }

    static <T> SingleOutputStreamOperator<T> named(
            SingleOutputStreamOperator<T> operator, LoopSettings settings, String role, int parallelism) {
        if (settings.slotSharingGroup != null) {
            operator.slotSharingGroup(settings.slotSharingGroup);
        }
        return operator.name(settings.name + " " + role)
                .uid(settings.name + "/" + role)
                .setParallelism(parallelism);
    }
}
