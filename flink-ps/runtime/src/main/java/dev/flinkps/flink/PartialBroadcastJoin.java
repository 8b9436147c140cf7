package dev.flinkps.flink;

import dev.flinkps.flink.internal.graph.LoopInput;
import dev.flinkps.flink.internal.lookupjoin.BlockDemands;
import dev.flinkps.flink.internal.lookupjoin.BlockJoiner;
import dev.flinkps.flink.internal.lookupjoin.BlockOwner;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Joins each element of a stream with the blocks that it names. Each partition of the stream gets only the blocks that it
 * uses, once each, straight from the tasks that own them. Blocks, routes and waiting elements are keyed state.
 *
 * <pre>{@code
 * PartialBroadcastJoin.<Order, Price>of("prices", Order::products, Price::product)
 *         .partialBroadcastJoin(orders, prices, (order, priceOf) -> total(order, priceOf), Types.DOUBLE);
 * }</pre>
 *
 * <p>If the blocks are bounded, elements wait for their end. Otherwise an element meets the blocks as they are at the time,
 * and a later block with the same key follows the earlier one's routes. A partition's elements stay in order. Results have no event time: assign it after the join.
 */
public final class PartialBroadcastJoin<D, B> {
    /** Names the blocks that an element needs. It is called several times for each. */
    @FunctionalInterface
    public interface Needs<D> extends Serializable {
        long[] keysOf(D element);
    }

    /** Makes a result from an element and its blocks. */
    @FunctionalInterface
    public interface Joiner<D, B, O> extends Serializable {
        /** The blocks are found by the keys that the element named, and are empty where there is none. */
        O join(D element, LongFunction<Optional<B>> blocks) throws Exception;
    }

    private final String name;
    private final Needs<D> needs;
    private final KeySelector<B, Long> keyOfBlock;
    private final @Nullable Long awaited;

    private PartialBroadcastJoin(String name, Needs<D> needs, KeySelector<B, Long> keyOfBlock, @Nullable Long awaited) {
        this.name = name;
        this.needs = needs;
        this.keyOfBlock = keyOfBlock;
        this.awaited = awaited;
    }

    /** The name starts the uids of the operators. */
    public static <D, B> PartialBroadcastJoin<D, B> of(String name, Needs<D> needs, KeySelector<B, Long> keyOfBlock) {
        return new PartialBroadcastJoin<>(name, needs, keyOfBlock, null);
    }

    /** With unbounded blocks, holds elements that name this key until it has a block. */
    public PartialBroadcastJoin<D, B> awaiting(long key) {
        return new PartialBroadcastJoin<>(name, needs, keyOfBlock, key);
    }

    /** Adds the operators to the job, at the parallelism of the data. The data's subtasks are the partitions. */
    public <O> DataStream<O> partialBroadcastJoin(
            DataStream<D> data, DataStream<B> blocks, Joiner<D, B, O> joiner, TypeInformation<O> type) {
        int parallelism = data.getParallelism() > 0
                ? data.getParallelism()
                : data.getExecutionEnvironment().getParallelism();
        TypeInformation<Tuple2<Integer, Long>> demandType = Types.TUPLE(Types.INT, Types.LONG);
        // Flink's tuples hold no null, so an answer has a list of one block or none.
        TypeInformation<Tuple3<Integer, Long, List<B>>> answerType =
                Types.TUPLE(Types.INT, Types.LONG, Types.LIST(blocks.getType()));
        OutputTag<Tuple2<Integer, Long>> demands = new OutputTag<>("demands", demandType);
        SingleOutputStreamOperator<Tuple2<Integer, D>> tagged = data.process(
                        new BlockDemands<>(needs::keysOf, demands),
                        Types.<Tuple2<Integer, D>>TUPLE(Types.INT, data.getType()))
                .name(name + " demands")
                .uid(name + "/demands")
                .setParallelism(parallelism);
        DataStream<Tuple3<Integer, Long, List<B>>> answers = tagged.getSideOutput(demands)
                .connect(blocks)
                .keyBy(demand -> demand.f1, keyOfBlock, Types.LONG)
                .transform(
                        name + " owners",
                        answerType,
                        new BlockOwner<>(blocks.getType(), LoopInput.isBounded(blocks), awaited))
                .uid(name + "/owners")
                .setParallelism(parallelism);
        return tagged.connect(answers)
                .keyBy(element -> element.f0, answer -> answer.f0, Types.INT)
                .process(new BlockJoiner<D, B, O>(needs::keysOf, joiner::join, data.getType(), blocks.getType()), type)
                .name(name)
                .uid(name + "/join")
                .setParallelism(parallelism);
    }
}
