package dev.flinkps.flink.internal;

import org.apache.flink.api.java.functions.KeySelector;

/** A message and where it goes: a shard on the forward edge, a worker on the feedback edge. */
public record Addressed<M>(int target, M message) {
    public static final class Target<M> implements KeySelector<Addressed<M>, Integer> {
        private static final long serialVersionUID = 1L;

        @Override
        public Integer getKey(Addressed<M> addressed) {
            return addressed.target();
        }
    }
}
