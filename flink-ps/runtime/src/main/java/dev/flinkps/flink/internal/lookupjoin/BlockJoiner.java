package dev.flinkps.flink.internal.lookupjoin;

import dev.flinkps.data.BadInputException;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.array.LongPrimitiveArraySerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;

/** The last step of a {@code PartialBroadcastJoin}: queues a partition's elements until the owners have answered for them. */
public final class BlockJoiner<D, B, O>
        extends KeyedCoProcessFunction<Integer, Tuple2<Integer, D>, Tuple3<Integer, Long, List<B>>, O> {
    private static final long serialVersionUID = 1L;

    /** Makes a result from an element and its blocks. */
    public interface Joiner<D, B, O> extends Serializable {
        O join(D element, LongFunction<Optional<B>> blocks) throws Exception;
    }

    /** The places in a partition's cursor. */
    private static final int HEAD = 0;

    private static final int TAIL = 1;
    private static final int MISSING_KEY = 2;

    private final KeySelector<D, long[]> needs;
    private final Joiner<D, B, O> joiner;
    private final MapStateDescriptor<Long, D> queue;
    private final MapStateDescriptor<Long, List<B>> answers;
    private final ValueStateDescriptor<long[]> cursor =
            new ValueStateDescriptor<>("cursor", LongPrimitiveArraySerializer.INSTANCE);

    public BlockJoiner(
            KeySelector<D, long[]> needs, Joiner<D, B, O> joiner, TypeInformation<D> data, TypeInformation<B> blocks) {
        this.needs = needs;
        this.joiner = joiner;
        queue = new MapStateDescriptor<>("queue", Types.LONG, data);
        answers = new MapStateDescriptor<>("answers", Types.LONG, Types.LIST(blocks));
    }

    private long[] cursor() throws IOException {
        long[] stored = getRuntimeContext().getState(cursor).value();
        return stored == null ? new long[3] : stored;
    }

    @Override
    public void processElement1(
            Tuple2<Integer, D> element,
            KeyedCoProcessFunction<Integer, Tuple2<Integer, D>, Tuple3<Integer, Long, List<B>>, O>.Context context,
            org.apache.flink.util.Collector<O> out)
            throws Exception {
        long[] at = cursor();
        if (at[HEAD] < at[TAIL] || !join(element.f1, at, out)) {
            getRuntimeContext().getMapState(queue).put(at[TAIL]++, element.f1);
            getRuntimeContext().getState(cursor).update(at);
        }
    }

    @Override
    public void processElement2(
            Tuple3<Integer, Long, List<B>> answer,
            KeyedCoProcessFunction<Integer, Tuple2<Integer, D>, Tuple3<Integer, Long, List<B>>, O>.Context context,
            org.apache.flink.util.Collector<O> out)
            throws Exception {
        getRuntimeContext().getMapState(answers).put(answer.f1, answer.f2);
        long[] at = cursor();
        if (at[MISSING_KEY] == answer.f1) {
            MapState<Long, D> waiting = getRuntimeContext().getMapState(queue);
            while (at[HEAD] < at[TAIL] && join(waiting.get(at[HEAD]), at, out)) {
                waiting.remove(at[HEAD]++);
            }
            getRuntimeContext().getState(cursor).update(at);
        }
    }

    /** If an answer is missing, it notes which in the cursor, and returns false. */
    private boolean join(D element, long[] at, org.apache.flink.util.Collector<O> out) throws Exception {
        MapState<Long, List<B>> known = getRuntimeContext().getMapState(answers);
        Long2ObjectMap<List<B>> blocks = new Long2ObjectOpenHashMap<>();
        for (long key : needs.getKey(element)) {
            List<B> answer = known.get(key);
            if (answer == null) {
                at[MISSING_KEY] = key;
                return false;
            }
            blocks.put(key, answer);
        }
        out.collect(joiner.join(element, key -> {
            if (!blocks.containsKey(key)) {
                throw new BadInputException("The joiner reads block " + key + ", which its element did not name.");
            }
            return blocks.get(key).stream().findAny();
        }));
        return true;
    }
}
