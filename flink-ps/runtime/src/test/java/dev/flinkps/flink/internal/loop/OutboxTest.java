package dev.flinkps.flink.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.Values;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutboxTest {
    private static final ToServer FETCH = ToServer.Fetch.nothing(0, 0, 0);
    private static final ToServer SMALL = storeOf(10);

    private final List<ToServer> channel = new ArrayList<>();
    private long nanos;
    private final Outbox outbox = new Outbox((message, shard) -> channel.add(message), () -> nanos);

    private static ToServer storeOf(int floats) {
        return new ToServer.Store(0, 0, 0, false, new long[0], new Values.Exact(new float[floats]));
    }

    @Test
    void aPushWaitsForThePullToItsOwnServer() {
        outbox.add(0, SMALL);
        outbox.add(64, SMALL);
        outbox.add(0, FETCH);
        assertThat(channel).containsExactly(new ToServer.Bundle(0, List.of(SMALL, FETCH)));

        outbox.endTurn();
        assertThat(channel).hasSize(2).endsWith(SMALL);
    }

    @Test
    void aLargePushLeavesAtOnceBehindThoseBeforeIt() {
        ToServer large = storeOf(100_000);
        outbox.add(0, SMALL);
        outbox.add(0, large);
        assertThat(channel).flatMap(ToServer::parts).containsExactly(SMALL, large);
    }

    @Test
    void aProgramThatComputesAfterItsPushKeepsTheOverlap() {
        outbox.add(0, SMALL);
        nanos += 5_000_000;
        outbox.endTurn();

        outbox.add(0, SMALL);
        assertThat(channel).hasSize(2);
    }
}
