package dev.flinkps.ml.internal.features;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.roll.IdRules;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Runs an {@link IdStage}, whose entries for the rows are its main output. */
final class IdOperator extends StageOperator<IdStage, Block> implements OneInputStreamOperator<Block, Block> {
    private static final long serialVersionUID = 1L;

    static final OutputTag<Block> EXAMPLES = new OutputTag<>("examples that wait for features", Block.TYPE);
    static final OutputTag<Block> TOTALS = new OutputTag<>("totals of the features", Block.TYPE);

    private final Format format;
    private final IdRules rules;
    private final LongCounter late = new LongCounter();
    private final LongCounter repeats = new LongCounter();
    private transient @Nullable ListState<long[]> counts;

    IdOperator(Format format, IdRules rules) {
        this.format = format;
        this.rules = rules;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        IdStage stage = new IdStage(
                new FeaturePlan(format),
                rules,
                new KeyedShards(this, "waiting"),
                new KeyedShards(this, "ids"),
                room(),
                !context.isRestored(),
                new IdStage.Outputs(
                        block -> output.collect(new StreamRecord<>(block)), toSide(EXAMPLES), toSide(TOTALS)));
        drive(stage);
        counts = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("counts", TypeInformation.of(long[].class)));
        for (long[] stored : counts.get()) {
            stage.late += stored[0];
            stage.repeats += stored[1];
        }
        getRuntimeContext().addAccumulator(FeatureStream.LATE, late);
        getRuntimeContext().addAccumulator(FeatureStream.REPEATS, repeats);
        MetricGroup metrics = getMetricGroup().addGroup("ps").addGroup("features");
        metrics.gauge(FeatureStream.LATE, late::getLocalValue);
        metrics.gauge(FeatureStream.REPEATS, repeats::getLocalValue);
        showCounts();
    }

    private void showCounts() {
        late.add(stage().late - late.getLocalValuePrimitive());
        repeats.add(stage().repeats - repeats.getLocalValuePrimitive());
    }

    @Override
    public void processElement(StreamRecord<Block> record) throws IOException {
        stage().accept(record.getValue());
        showCounts();
    }

    @Override
    public void processWatermark(Watermark mark) throws IOException {
        super.processWatermark(mark);
        showCounts();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        requireNonNull(counts).update(List.<long[]>of(new long[] {stage().late, stage().repeats}));
    }

    @Override
    public void finish() throws Exception {
        super.finish();
        showCounts();
    }
}
