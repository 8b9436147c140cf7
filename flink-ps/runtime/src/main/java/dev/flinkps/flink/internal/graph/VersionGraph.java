package dev.flinkps.flink.internal.graph;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.WireType;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.job.PublishSettings;
import dev.flinkps.flink.internal.job.Submission;
import dev.flinkps.flink.internal.loop.RowOutput;
import dev.flinkps.flink.internal.loop.ServerOperator;
import dev.flinkps.flink.internal.publish.ChunkSink;
import dev.flinkps.flink.internal.publish.CommitSink;
import dev.flinkps.flink.internal.publish.Destination;
import dev.flinkps.flink.internal.publish.DirectoryDestination;
import dev.flinkps.flink.internal.publish.GatedCommitOperator;
import dev.flinkps.flink.internal.publish.VersionRouter;
import dev.flinkps.flink.internal.save.ModelFiles;
import dev.flinkps.flink.internal.score.LocalScorer;
import dev.flinkps.flink.internal.score.VersionReceiver;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.model.Manifest;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Head;
import dev.flinkps.publish.Scorer;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Lays out the operators that take a loop's versions. */
public final class VersionGraph {
    private final SingleOutputStreamOperator<?> servers;
    private final LoopSettings loop;
    private final PublishSettings settings;
    private final Submission submission;
    private final Set<String> destinations = new HashSet<>();
    private @Nullable DataStream<Addressed<byte[]>> commits;
    private @Nullable GateGraph gate;

    VersionGraph(
            SingleOutputStreamOperator<?> servers, LoopSettings loop, PublishSettings settings, Submission submission) {
        this.servers = servers;
        this.loop = loop;
        this.settings = settings;
        this.submission = submission;
    }

    public StreamExecutionEnvironment env() {
        return submission.env();
    }

    private Head headOf(Destination destination) throws IOException {
        Head head = destination.head();
        if (submission.knowsRun() && !loop.overwrite) {
            head.requireOpenTo(loop.runId.proposed(), Head.NONE, destination);
        }
        return head;
    }

    private DataStream<Addressed<byte[]>> chunksByServer() {
        settings.hasDestination = true;
        // A forward edge would scatter a server's chunks once the two parallelisms differ.
        return servers.getSideOutput(VersionRouter.TO_DESTINATIONS)
                .partitionCustom(
                        (Integer server, int sinks) -> server % sinks,
                        (KeySelector<Addressed<byte[]>, Integer>) VersionRouter::serverOf);
    }

    /** It is laid out when it is first needed. */
    private Optional<GateGraph> gate() {
        if (gate == null) {
            requireNonNull(loop.publishing)
                    .gate()
                    .ifPresent(judged -> gate = new GateGraph(judged, chunksByServer(), loop));
        }
        return Optional.ofNullable(gate);
    }

    boolean hasGate() {
        return settings.rule.checks().isGate() || gate().isPresent();
    }

    /** This takes the place of the loop's plain operator for saving, under the same uid. */
    void saveIfPassed(ModelFiles files) {
        DataStream<Addressed<byte[]>> parts = servers.getSideOutput(VersionRouter.PARTS);
        GatedCommitOperator operator = new GatedCommitOperator(
                loop.name, files, settings, gate().map(judged -> judged.referee).orElse(null));
        LoopGraph.named(
                        servers.getSideOutput(ServerOperator.SAVED)
                                .connect(gate().map(judged -> parts.union(judged.parts))
                                        .orElse(parts))
                                .transform("commit", Types.VOID, operator),
                        loop,
                        "commit",
                        1)
                .setMaxParallelism(1)
                .disableChaining();
    }

    public void add(DirectoryDestination directory) {
        if (loop.output != null
                && Locations.absolute(FlinkFolder.locationOf(loop.output))
                        .equals(Locations.absolute(directory.location()))) {
            throw new BadInputException("The model cannot be saved in " + directory
                    + " too: readers would take it in place of all later versions.");
        }
        submission.check(() -> requireNoSavedModel(directory));
        add("directory", directory);
        settings.directory = directory.location();
    }

    private static void requireNoSavedModel(DirectoryDestination directory) throws IOException {
        if (FlinkFolder.of(directory.location()).exists(Manifest.FILE)) {
            throw new BadInputException(
                    directory + " holds a saved model, which readers would take in place of all versions."
                            + " Publish to another directory, or move its manifest.json away.");
        }
    }

    public void add(String kind, Destination destination) {
        Check.that(destinations.add(kind), "the loop already publishes to a " + kind + " destination");
        Head head = submission.check(() -> headOf(destination), Head.unknownUpTo(0));
        settings.usedNumbers = Math.max(settings.usedNumbers, head.taken());
        gate().ifPresent(judged -> submission.check(() -> judged.recall(destination, head)));
        DataStream<Addressed<byte[]>> parts = LoopGraph.named(
                        chunksByServer().transform("chunks", WireType.BYTES, new ChunkSink(destination)),
                        loop,
                        kind + "-chunks",
                        loop.servers)
                .disableChaining()
                .setBufferTimeout(0);
        commit(parts, destination, loop.overwrite ? head.number() : Head.NONE, kind);
    }

    <R> DataStream<R> rows(RowOutput<R> rows) {
        settings.hasDestination = true;
        FlatMapFunction<Addressed<byte[]>, R> unpack = (record, out) -> {
            if (record.target() >= 0 && Chunk.isChunk(record.message())) {
                Chunk chunk = new Chunk(record.message());
                String table = chunk.table();
                chunk.forEachRow((key, values) ->
                        out.collect(rows.maker().make(chunk.id().number(), table, key, values)));
            }
        };
        return LoopGraph.named(
                servers.getSideOutput(VersionRouter.TO_DESTINATIONS).flatMap(unpack, rows.type()),
                loop,
                "rows",
                loop.servers);
    }

    private DataStream<Addressed<byte[]>> commit(
            DataStream<Addressed<byte[]>> parts, @Nullable Destination destination, long replaceable, String kind) {
        CommitSink.Spec spec = new CommitSink.Spec(
                loop.name,
                kind,
                destination,
                replaceable,
                new TreeMap<>(loop.properties),
                gate().map(judged -> judged.referee).orElse(null));
        DataStream<Addressed<byte[]>> all =
                gate().map(judged -> parts.union(judged.parts)).orElse(parts);
        return LoopGraph.named(
                        all.transform("commits", WireType.BYTES, new CommitSink(spec, loop.runId.proposed())),
                        loop,
                        kind + "-commits",
                        1)
                .setMaxParallelism(1)
                .disableChaining()
                .setBufferTimeout(0);
    }

    public <I, P> SingleOutputStreamOperator<Tuple2<Long, P>> score(
            String name, DataStream<I> inputs, Scorer<I, P> scorer, TypeInformation<P> type) {
        if (commits == null) {
            settings.hasLocalReaders = true;
            commits = commit(servers.getSideOutput(VersionRouter.PARTS), null, Head.NONE, "local")
                    .broadcast();
            DataStream<Addressed<byte[]>> chunks = servers.getSideOutput(VersionRouter.TO_READERS)
                    .partitionCustom(
                            (Integer worker, int receivers) -> worker % receivers, new Addressed.Target<byte[]>());
            besideWorkers(
                    chunks.union(commits).transform("receiver", Types.VOID, new VersionReceiver(loop.name)),
                    "receiver");
        }
        // Input that comes out of the loop cannot end before the loop does.
        if (inputs.getTransformation().getTransitivePredecessors().stream()
                .noneMatch(step -> (loop.name + "/worker").equals(step.getUid()))) {
            settings.awaited.add(name);
        }
        TypeSerializer<I> serializer =
                inputs.getType().createSerializer(inputs.getExecutionConfig().getSerializerConfig());
        return besideWorkers(
                inputs.connect(commits)
                        .transform(
                                name,
                                Types.<Tuple2<Long, P>>TUPLE(Types.LONG, type),
                                new LocalScorer<>(loop.name, name, scorer, serializer)),
                name);
    }

    private <T> SingleOutputStreamOperator<T> besideWorkers(SingleOutputStreamOperator<T> operator, String role) {
        settings.slotMates.add(role);
        operator.getTransformation().setCoLocationGroupKey(loop.name);
        return LoopGraph.named(operator, loop, role, loop.workers);
    }
}
