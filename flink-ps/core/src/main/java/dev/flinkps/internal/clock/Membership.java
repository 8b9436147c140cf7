package dev.flinkps.internal.clock;

import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.Participant;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.metric.Metrics;
import java.util.function.IntFunction;

/**
 * A worker's place among those whose pushes a round waits for. Training workers and programs enter and leave by the same messages.
 */
public final class Membership {
    private final int worker;
    private final int workers;
    private final Participant.Host<?> host;
    private Sharding sharding;
    private long round;
    private int missingWelcomes;

    public Membership(int worker, int workers, int shards, Participant.Host<?> host) {
        this.worker = worker;
        this.workers = workers;
        this.host = host;
        sharding = new Sharding(shards, 1);
    }

    /** Has one server until server 0 has answered the {@link #hello}. */
    public Sharding sharding() {
        return sharding;
    }

    /** The next round that this worker will begin. */
    public long round() {
        return round;
    }

    public void advanceTo(long later) {
        round = Math.max(round, later);
    }

    public void send(int server, ToServer message) {
        host.send(sharding.firstShard(server), message);
    }

    public void broadcast(IntFunction<ToServer> message) {
        for (int server = 0; server < sharding.servers(); server++) {
            send(server, message.apply(server));
        }
    }

    public void hello() {
        send(0, new ToServer.Hello(worker, workers));
    }

    public void join() {
        awaitWelcomes(server -> new ToServer.Join(worker, workers));
    }

    /** The servers welcome all workers once each has come, and has named the same place. */
    public void endEpoch(Metrics metrics, String place, boolean last) {
        awaitWelcomes(
                server -> new ToServer.EpochEnd(worker, round, server == 0 ? metrics : Metrics.NONE, place, last));
    }

    private void awaitWelcomes(IntFunction<ToServer> request) {
        missingWelcomes = sharding.servers();
        broadcast(request);
    }

    public boolean isWelcomed() {
        return missingWelcomes == 0;
    }

    /** Rounds stop waiting for this worker until it joins again. */
    public void leave() {
        broadcast(server -> new ToServer.Leave(worker, round));
    }

    public void finish() {
        broadcast(server -> new ToServer.Finish(worker, round));
    }

    /** Does what any kind of worker does with a message, and says whether there was anything to do. */
    public boolean receive(ToWorker message) {
        if (message instanceof ToWorker.Layout layout) {
            sharding = new Sharding(sharding.shards(), layout.servers());
        } else if (message instanceof ToWorker.Welcome welcome) {
            // Servers may be at different rounds. Each waits at its own, so the latest suits them all.
            advanceTo(welcome.round());
            missingWelcomes--;
        } else if (message instanceof ToWorker.Announce announce) {
            broadcast(server -> new ToServer.Marker(worker, announce.cut()));
        } else {
            return false;
        }
        return true;
    }
}
