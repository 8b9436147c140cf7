package dev.flinkps.flink.internal.feedback;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.metric.Metrics;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkerLinkTest {
    private static final ToServer PULL = new ToServer.Pull(0, 0, 0, 0, 1, List.of(new long[] {7}));
    private static final ToServer PUSH = new ToServer.Push(0, 0, 1, Metrics.NONE, List.of());

    private final List<ToWorker> mailbox = new ArrayList<>();
    private final List<ToServer> channel = new ArrayList<>();

    private void send(WorkerLink link, int shard, ToServer message) {
        link.send(shard, message, (sent, to) -> channel.add(sent));
    }

    private String introduce(WorkerLink link) {
        link.open();
        send(link, 0, PUSH);
        String token = ((ToServer.Introduce) channel.get(0)).token();
        channel.clear();
        return token;
    }

    @Test
    void aPullTakesTheFastWayBehindItsStandInAndAPushNever() {
        try (WorkerLink link = new WorkerLink(mailbox::add, true)) {
            WorkerLink.FastPull server = WorkerLink.connect(introduce(link), 0).orElseThrow();
            send(link, 0, PUSH);
            send(link, 0, PULL);
            assertThat(channel).containsExactly(PUSH, new ToServer.StandIn(0));
            assertThat(server.pulls()).containsExactly(PULL);
        }
    }

    @Test
    void inABundleOnlyThePullTakesTheFastWay() {
        try (WorkerLink link = new WorkerLink(mailbox::add, true)) {
            WorkerLink.FastPull server = WorkerLink.connect(introduce(link), 0).orElseThrow();
            send(link, 0, new ToServer.Bundle(0, List.of(PUSH, PULL)));

            assertThat(channel).containsExactly(new ToServer.Bundle(0, List.of(PUSH, new ToServer.StandIn(0))));
            assertThat(server.pulls()).containsExactly(PULL);
        }
    }

    @Test
    void aServerThatHasNotConnectedGetsItsPullOnTheChannel() {
        try (WorkerLink link = new WorkerLink(mailbox::add, true)) {
            var unused = WorkerLink.connect(introduce(link), 0).orElseThrow();
            send(link, 64, PULL);
            assertThat(channel).hasSize(2).endsWith(PULL).first().isInstanceOf(ToServer.Introduce.class);
        }
    }

    @Test
    void withoutTheFastPullOnlyTheTailFindsTheWorker() {
        try (WorkerLink link = new WorkerLink(mailbox::add, false)) {
            String token = introduce(link);
            assertThat(WorkerLink.connect(token, 0)).isEmpty();
            WorkerLink.mailboxOf(token).orElseThrow().accept(new ToWorker.Welcome(3));
            assertThat(mailbox).containsExactly(new ToWorker.Welcome(3));
        }
    }

    @Test
    void anEarlierAttemptsTokenDoesNotReachItsSuccessor() {
        String earlier;
        try (WorkerLink link = new WorkerLink(mailbox::add, true)) {
            earlier = introduce(link);
        }
        try (WorkerLink successor = new WorkerLink(mailbox::add, true)) {
            assertThat(WorkerLink.mailboxOf(introduce(successor))).isPresent();
            assertThat(WorkerLink.mailboxOf(earlier)).isEmpty();
        }
    }
}
