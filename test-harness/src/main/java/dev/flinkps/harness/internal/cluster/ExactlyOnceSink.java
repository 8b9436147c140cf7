package dev.flinkps.harness.internal.cluster;

import static java.util.Objects.requireNonNull;

import dev.flinkps.harness.internal.control.RunControl;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.jspecify.annotations.Nullable;

/** Collects a run's outputs, and takes back on a restore those that came after the checkpoint. */
final class ExactlyOnceSink extends ProcessFunction<Integer, Void> implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final String run;
    private transient @Nullable ListState<Integer> size;

    ExactlyOnceSink(String run) {
        this.run = run;
    }

    private List<Integer> delivered() {
        return RunControl.of(run).delivered;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        size = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("size", Types.INT));
        Iterator<Integer> stored = size.get().iterator();
        delivered()
                .subList(stored.hasNext() ? stored.next() : 0, delivered().size())
                .clear();
    }

    @Override
    public void processElement(
            Integer output,
            ProcessFunction<Integer, Void>.Context context,
            org.apache.flink.util.Collector<Void> none) {
        delivered().add(output);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        requireNonNull(size).update(List.of(delivered().size()));
    }
}
