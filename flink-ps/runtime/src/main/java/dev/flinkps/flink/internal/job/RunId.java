package dev.flinkps.flink.internal.job;

import java.io.IOException;
import java.io.Serializable;
import java.util.UUID;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;

/**
 * A run's id as its {@code main} knows it. That runs again for each restore, so unless the user has given an id, the one in the
 * state counts.
 */
public record RunId(String proposed, boolean given) implements Serializable {
    static RunId random() {
        return new RunId(UUID.randomUUID().toString(), false);
    }

    /** To be called with shard 0 as the current key. */
    public String settleIn(KeyedStateStore store) throws IOException {
        ValueState<String> state = store.getState(new ValueStateDescriptor<>("run", StringSerializer.INSTANCE));
        if (given || state.value() == null) {
            state.update(proposed);
        }
        return state.value();
    }
}
