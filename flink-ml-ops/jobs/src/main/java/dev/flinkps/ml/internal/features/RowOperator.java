package dev.flinkps.ml.internal.features;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.Forgetting;
import dev.flinkps.flink.Lookups;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.publish.LookupTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Runs a {@link RowStage}. Its second input has the totals, and its main output the values for the examples. */
final class RowOperator extends StageOperator<RowStage, Block> implements TwoInputStreamOperator<Block, Block, Block> {
    private static final long serialVersionUID = 1L;

    static final OutputTag<Block> ROWS = new OutputTag<>("rows of the features", Block.TYPE);

    private final Format format;
    private final @Nullable String seed;
    private final boolean publishes;
    private final ArrayList<String> directories;
    private transient Forgetting.@Nullable Watch forgotten;
    private transient @Nullable ListState<byte[]> storedTotals;

    /** @param seed the folder of a table that a new job starts from */
    RowOperator(Format format, @Nullable String seed, boolean publishes, List<String> directories) {
        this.directories = new ArrayList<>(directories);
        this.format = format;
        this.seed = seed;
        this.publishes = publishes;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        FeaturePlan plan = new FeaturePlan(format);
        storedTotals = context.getOperatorStateStore()
                .getUnionListState(
                        new ListStateDescriptor<>("totals", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
        List<byte[]> restored = new ArrayList<>();
        storedTotals.get().forEach(restored::add);
        ShardStore rows = new KeyedShards(this, "rows");
        Totals totals = !restored.isEmpty()
                ? Totals.restore(plan, restored)
                : seed == null ? new Totals(plan, null, 0) : load(Lookups.open(seed), plan, rows);
        TaskInfo task = getRuntimeContext().getTaskInfo();
        drive(new RowStage(
                plan,
                totals,
                new KeyedShards(this, "waiting"),
                rows,
                room(),
                restored.isEmpty() && seed == null,
                block -> output.collect(new StreamRecord<>(block)),
                new RowFeed(
                        task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks(), publishes, toSide(ROWS))));
        forgotten = new Forgetting.Watch(directories);
        stage().heed(forgotten::has, forgotten::hasNews);
    }

    private static Totals load(LookupTable table, FeaturePlan plan, ShardStore rows) {
        table.forEachKey(key -> {
            int group = rows.groupOf(Block.shardOf(key));
            try {
                if (group >= 0 && key != FeaturePlan.TOTALS) {
                    rows.put(group, key, requireNonNull(table.row(key)));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        return new Totals(
                plan,
                table.row(FeaturePlan.TOTALS),
                plan.stepOf(table.time().map(Instant::toEpochMilli).orElse(1L) - 1));
    }

    @Override
    public void processElement1(StreamRecord<Block> record) throws IOException {
        stage().accept(record.getValue());
    }

    @Override
    public void processElement2(StreamRecord<Block> record) throws IOException {
        stage().totals.add(record.getValue());
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        requireNonNull(storedTotals).update(List.<byte[]>of(stage().totals.stored()));
    }

    @Override
    public void finish() throws Exception {
        super.finish();
        stage().finish(done);
    }

    @Override
    public void close() throws Exception {
        if (forgotten != null) {
            forgotten.close();
        }
        super.close();
    }
}
