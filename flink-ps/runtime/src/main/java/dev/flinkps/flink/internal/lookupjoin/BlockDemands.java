package dev.flinkps.flink.internal.lookupjoin;

import dev.flinkps.flink.internal.state.ShardKeys;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.OutputTag;

/** The first step of a {@code PartialBroadcastJoin}: gives each element its partition, and asks for the blocks that are new there. */
public final class BlockDemands<D> extends ProcessFunction<D, Tuple2<Integer, D>> {
    private static final long serialVersionUID = 1L;

    /** Forgetting only makes it ask again, which owners ignore. */
    private static final int MOST_REMEMBERED = 1 << 22;

    private final KeySelector<D, long[]> needs;
    private final OutputTag<Tuple2<Integer, Long>> demands;
    private final LongOpenHashSet asked = new LongOpenHashSet();
    private int partition;

    public BlockDemands(KeySelector<D, long[]> needs, OutputTag<Tuple2<Integer, Long>> demands) {
        this.needs = needs;
        this.demands = demands;
    }

    /** A partition is a Flink key, so that its state can move. It starts out on the subtask of the same number. */
    @Override
    public void open(OpenContext context) {
        partition = ShardKeys.lowestOf(getRuntimeContext().getTaskInfo());
    }

    @Override
    public void processElement(
            D element,
            ProcessFunction<D, Tuple2<Integer, D>>.Context context,
            org.apache.flink.util.Collector<Tuple2<Integer, D>> out)
            throws Exception {
        if (asked.size() > MOST_REMEMBERED) {
            asked.clear();
        }
        for (long key : needs.getKey(element)) {
            if (asked.add(key)) {
                context.output(demands, Tuple2.of(partition, key));
            }
        }
        out.collect(Tuple2.of(partition, element));
    }
}
