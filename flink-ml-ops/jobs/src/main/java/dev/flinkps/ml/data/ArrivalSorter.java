package dev.flinkps.ml.data;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends examples on, and dead letters aside. It keeps their count through restores, and logs the first few. */
final class ArrivalSorter extends ProcessFunction<Arrival, SparseExample> implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(ArrivalSorter.class);
    private static final int LOGGED = 20;

    static final OutputTag<DeadLetter> DEAD_LETTERS =
            new OutputTag<>("dead letters", TypeInformation.of(DeadLetter.class));

    private final String accumulator;
    private final HashSet<String> columns;
    private final OutputTag<SparseExample> forWorkers;
    private final LongCounter total = new LongCounter();
    private transient @Nullable ListState<Long> state;
    private transient @Nullable InputCounts counts;
    private transient int logged;

    /** The examples also go to the given side output, which may have a quicker form for them. */
    ArrivalSorter(String accumulator, OutputTag<SparseExample> forWorkers, Set<String> columns) {
        this.columns = new HashSet<>(columns);
        this.forWorkers = forWorkers;
        this.accumulator = accumulator;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        state = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("dead letters", Types.LONG));
        state.get().forEach(total::add);
        counts = new InputCounts(context.getOperatorStateStore(), getRuntimeContext(), columns);
        getRuntimeContext().addAccumulator(accumulator, total);
        getRuntimeContext().getMetricGroup().addGroup("ps").gauge("deadLetters", total::getLocalValue);
    }

    @Override
    public void processElement(
            Arrival arrival,
            ProcessFunction<Arrival, SparseExample>.Context context,
            org.apache.flink.util.Collector<SparseExample> out) {
        DeadLetter letter = arrival.deadLetter();
        requireNonNull(counts).add(arrival);
        if (arrival.example() != null) {
            out.collect(arrival.example());
            context.output(forWorkers, arrival.example());
        }
        if (letter == null) {
            return;
        }
        total.add(1L);
        context.output(DEAD_LETTERS, letter);
        if (logged < LOGGED) {
            logged++;
            LOG.warn("Dead letter from {}: {}", letter.origin(), letter.reason());
        }
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        requireNonNull(state).update(List.of(total.getLocalValue()));
        requireNonNull(counts).save();
    }
}
