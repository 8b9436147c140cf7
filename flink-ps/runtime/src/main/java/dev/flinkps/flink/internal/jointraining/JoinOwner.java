package dev.flinkps.flink.internal.jointraining;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.JoinBlock;
import dev.flinkps.flink.internal.SavedParts;
import dev.flinkps.flink.internal.feedback.Feedback;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.job.JobRequirements;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.save.ModelFiles;
import dev.flinkps.flink.internal.state.OwnedShards;
import dev.flinkps.flink.internal.task.Fatal;
import dev.flinkps.flink.internal.task.Parallelism;
import dev.flinkps.internal.model.WarmStart;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.shards.Contribution;
import dev.flinkps.internal.shards.RunTotals;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.JoinPlan;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Owns some blocks of the model as keyed state. It reduces their gradients, updates them, and sends them along the routes. */
public final class JoinOwner extends AbstractStreamOperator<SavedParts>
        implements OneInputStreamOperator<JoinBlock, SavedParts> {
    private static final long serialVersionUID = 1L;
    private static final int VERSION = 1;
    static final String PURPOSE = "training by join";

    private final String loop;
    private final JoinPlan<?> plan;
    private final int partitions;
    private final int owners;
    private final long cacheBytes;
    private final ModelFiles files;
    private transient @Nullable Blocks blocks;

    public JoinOwner(JoinPlan<?> plan, LoopSettings settings, ModelFiles files) {
        this.plan = plan;
        this.files = files;
        loop = settings.name;
        partitions = settings.workers;
        owners = settings.servers;
        cacheBytes = settings.cacheBytes;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        Parallelism.requirePlanned(getRuntimeContext(), owners, PURPOSE);
        Blocks own = new Blocks(context.getKeyedStateStore());
        blocks = own;
        Fatal.ifBadInput(() -> JobRequirements.check(getContainingTask().getJobConfiguration()));
        Fatal.ifBadInput(context.isRestored() ? own::restore : own::warmStart);
        own.run = own.owned.settleRun(files.run(), context.isRestored(), own.blockState);
    }

    @Override
    public void open() {
        Optional.ofNullable(requireNonNull(blocks).run)
                .ifPresent(run -> output.collect(new StreamRecord<>(SavedParts.opening(run))));
    }

    @Override
    public void processElement(StreamRecord<JoinBlock> record) {
        Fatal.ifBadInput(() -> requireNonNull(blocks).receive(record.getValue()));
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory streams) throws Exception {
        requireNonNull(blocks).store();
        return super.snapshotState(checkpoint, time, options, streams);
    }

    private ServerPlan serverPlan() {
        return new ServerPlan(
                List.of(plan.weights(), plan.bias()),
                Consistency.synchronous(),
                0,
                0,
                false,
                Map.of(),
                epochs -> false);
    }

    private final class Blocks {
        private final int first;
        private final int count;
        private final OwnedShards owned;
        private final ValueState<byte[]> blockState;
        private final ServerTables tables;

        /** For each block and partition, the keys of each table that go there. Worked out once after each start. */
        private final List<TreeMap<Integer, List<long[]>>> routes;

        private final List<List<Contribution>> gradients;
        private RunTotals totals = new RunTotals();
        private long iteration;
        private long firstRound;
        private int arrived;
        private String headToken = "";
        /** Known to owner 0 alone. */
        private @Nullable String run;

        Blocks(KeyedStateStore state) {
            owned = new OwnedShards(JoinOwner.this, state, loop);
            first = owned.first();
            count = owned.end() - first;
            blockState = state.getState(new ValueStateDescriptor<>("block", BytePrimitiveArraySerializer.INSTANCE));
            tables = owned.tables(serverPlan(), cacheBytes);
            routes = Stream.generate(() -> new TreeMap<Integer, List<long[]>>())
                    .limit(count)
                    .toList();
            gradients = Stream.<List<Contribution>>generate(ArrayList::new)
                    .limit(count)
                    .toList();
        }

        void warmStart() throws IOException {
            WarmStart start = files.warmStart();
            firstRound = start == null ? 0 : start.load(FlinkFolder.of(start.location()), tables);
        }

        private String describeTables() {
            return tables.all().stream().map(table -> table.shape().describe()).collect(Collectors.joining("; "));
        }

        void restore() throws IOException {
            owned.select(first);
            byte[] stored = blockState.value();
            // Flink drops the state of a subtask that has ended, which happens only after the last iteration.
            iteration = plan.iterations();
            if (stored != null) {
                WireReader in =
                        new WireReader(Seal.open("A block's state", stored)).version("A block's state", VERSION);
                String earlier = in.text();
                if (!earlier.equals(describeTables())) {
                    throw new BadInputException(
                            "The checkpoint has tables of " + earlier + ", but this job has " + describeTables() + ".");
                }
                iteration = in.number();
                firstRound = in.number();
                totals = RunTotals.read(in);
            }
            tables.all().forEach(table -> table.preload(0, 0, 0));
            owned.reportRestored(totals.progress());
        }

        /** Gradients that wait for others are left out: a restore repeats their iteration. */
        void store() throws IOException {
            tables.flush();
            for (int block = first; block < first + count; block++) {
                WireWriter out = new WireWriter()
                        .number(VERSION)
                        .text(describeTables())
                        .number(iteration)
                        .number(firstRound);
                (block == 0 ? totals : new RunTotals()).write(out);
                owned.select(block);
                blockState.update(Seal.around(out.toBytes()));
            }
        }

        void receive(JoinBlock message) {
            int block = message.block() - first;
            boolean routing = message.kind() == JoinBlock.Kind.KEYS;
            if (routing) {
                headToken = message.headToken();
                routes.get(block)
                        .put(
                                message.partition(),
                                message.rows().stream().map(RowBatch::keys).toList());
            } else {
                gradients
                        .get(block)
                        .add(contributionOf(
                                message, requireNonNull(routes.get(block).get(message.partition()))));
            }
            if (++arrived < count * partitions) {
                return;
            }
            arrived = 0;
            if (!routing) {
                update();
            }
            Consumer<JoinBlock> outlet = Feedback.JOIN_HEADS
                    .find(headToken)
                    .orElseThrow(
                            () -> new IllegalStateException(
                                    "No head runs beside this owner: it has failed, or Flink did not place the two in one slot."));
            if (iteration >= plan.iterations()) {
                outlet.accept(new JoinBlock(JoinBlock.Kind.END, 0, 0, iteration, List.of()));
                return;
            }
            if (routing && plan.broadcastsAll()) {
                widenRoutes(outlet);
            }
            sendWeights(outlet);
        }

        private Contribution contributionOf(JoinBlock gradient, List<long[]> route) {
            List<TableShard.Pushed> pushed = IntStream.range(0, route.size())
                    .mapToObj(table -> new TableShard.Pushed(new RowBatch(
                            route.get(table), gradient.rows().get(table).values())))
                    .toList();
            return new Contribution(
                    gradient.partition(), firstRound + iteration, gradient.examples(), gradient.metrics(), pushed);
        }

        private void update() {
            for (List<Contribution> ofBlock : gradients) {
                tables.apply(ofBlock, totals);
                ofBlock.clear();
            }
            totals.advanceTo(firstRound + ++iteration, 0);
            totals.endEpoch();
            owned.report(totals.progress());
            if (iteration == plan.iterations() && files.output() != null) {
                output.collect(new StreamRecord<>(ModelFiles.writeParts(
                        files.output(),
                        Objects.requireNonNullElse(run, files.run().proposed()),
                        tables,
                        totals.progress())));
            }
        }

        private void widenRoutes(Consumer<JoinBlock> outlet) {
            for (int block = 0; block < count; block++) {
                TreeMap<Integer, List<long[]>> ofBlock = routes.get(block);
                List<long[]> all = IntStream.range(0, tables.all().size())
                        .mapToObj(table -> new LongOpenHashSet(ofBlock.values().stream()
                                        .flatMapToLong(route -> Arrays.stream(route.get(table)))
                                        .toArray())
                                .longStream()
                                .sorted()
                                .toArray())
                        .toList();
                ofBlock.replaceAll((partition, used) -> all);
                for (int partition : ofBlock.keySet()) {
                    outlet.accept(new JoinBlock(
                            JoinBlock.Kind.KEYS,
                            partition,
                            first + block,
                            iteration,
                            all.stream()
                                    .map(known -> new RowBatch(known, new float[0]))
                                    .toList()));
                }
            }
        }

        private void sendWeights(Consumer<JoinBlock> outlet) {
            for (int block = 0; block < count; block++) {
                for (Map.Entry<Integer, List<long[]>> route : routes.get(block).entrySet()) {
                    List<RowBatch> weights = tables.read(route.getValue()).values().stream()
                            .map(RowBatch::forPulledKeys)
                            .toList();
                    outlet.accept(
                            new JoinBlock(JoinBlock.Kind.WEIGHTS, route.getKey(), first + block, iteration, weights));
                }
            }
        }
    }
}
