package dev.flinkps.flink.internal.lookupjoin;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** The second step of a {@code PartialBroadcastJoin}: keeps each block with the partitions that use it, and sends it there. */
public final class BlockOwner<B> extends AbstractStreamOperator<Tuple3<Integer, Long, List<B>>>
        implements TwoInputStreamOperator<Tuple2<Integer, Long>, B, Tuple3<Integer, Long, List<B>>>, BoundedMultiInput {
    private static final long serialVersionUID = 1L;

    private final ValueStateDescriptor<B> block;

    /** For each partition that asked, whether it has had an answer. */
    private final MapStateDescriptor<Integer, Boolean> routes =
            new MapStateDescriptor<>("routes", Types.INT, Types.BOOLEAN);

    private final boolean bounded;
    private final @Nullable Long awaited;
    private transient boolean blocksEnded;

    public BlockOwner(TypeInformation<B> type, boolean bounded, @Nullable Long awaited) {
        block = new ValueStateDescriptor<>("block", type);
        this.bounded = bounded;
        this.awaited = awaited;
    }

    @Override
    public void processElement1(StreamRecord<Tuple2<Integer, Long>> record) throws Exception {
        Tuple2<Integer, Long> demand = record.getValue();
        MapState<Integer, Boolean> known = getPartitionedState(routes);
        if (!known.contains(demand.f0)) {
            B value = getPartitionedState(block).value();
            boolean answers = blocksEnded || (!bounded && (value != null || !demand.f1.equals(awaited)));
            known.put(demand.f0, answers);
            if (answers) {
                send(demand.f0, value);
            }
        }
    }

    @Override
    public void processElement2(StreamRecord<B> record) throws Exception {
        getPartitionedState(block).update(record.getValue());
        if (!bounded) {
            answer(getPartitionedState(routes), true);
        }
    }

    private void answer(MapState<Integer, Boolean> known, boolean again) throws Exception {
        List<Integer> due = new ArrayList<>();
        known.entries().forEach(route -> {
            if (again || !route.getValue()) {
                due.add(route.getKey());
            }
        });
        for (int partition : due) {
            known.put(partition, true);
            send(partition, getPartitionedState(block).value());
        }
    }

    private void send(int partition, @Nullable B value) {
        output.collect(new StreamRecord<>(
                Tuple3.of(partition, (Long) getCurrentKey(), value == null ? List.of() : List.of(value))));
    }

    /** Flink calls it again after a restore. */
    @Override
    public void endInput(int input) throws Exception {
        if (input == 2) {
            blocksEnded = true;
            this.<Long>getKeyedStateBackend()
                    .applyToAllKeys(
                            VoidNamespace.INSTANCE,
                            VoidNamespaceSerializer.INSTANCE,
                            initialized(),
                            (key, known) -> answer(known, false));
        }
    }

    private MapStateDescriptor<Integer, Boolean> initialized() {
        routes.initializeSerializerUnlessSet(getExecutionConfig());
        return routes;
    }
}
