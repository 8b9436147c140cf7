package dev.flinkps.harness.internal.sim;

import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.server.ServerMachine;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.MemoryRowStore;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.metric.Epoch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A production server, with Flink's barrier alignment simulated in front of it. */
final class SimulatedServer<I, O> implements ServerMachine.Host {
    final int index;
    final ServerTables tables;
    final ServerMachine machine;
    /** By worker. */
    final List<Channel> inputs;

    final List<Channel> replies;
    boolean finished;

    private final Deployment<I, O> job;
    private final Map<String, MemoryRowStore> stores = new HashMap<>();
    private long lastMessageMillis;
    private long checkpoint;
    private boolean aligning;

    SimulatedServer(Deployment<I, O> job, int index, ServerPlan plan, long cacheBytes) {
        this.job = job;
        this.index = index;
        lastMessageMillis = job.world.nowMillis;
        inputs = Stream.generate(() -> new Channel(job.mayQueue))
                .limit(job.workerCount)
                .toList();
        replies = Stream.generate(() -> new Channel(job.mayQueue))
                .limit(job.workerCount)
                .toList();
        tables = new ServerTables(
                plan,
                job.sharding,
                index,
                cacheBytes,
                table -> stores.computeIfAbsent(table, unused -> new MemoryRowStore()));
        machine = new ServerMachine(plan, tables, this);
    }

    private IntStream shards() {
        return IntStream.range(job.sharding.firstShard(index), job.sharding.firstShard(index + 1));
    }

    void restore(Checkpoint<O> from) {
        machine.restore(
                shards().mapToObj(shard -> from.restoreShard(shard, stores)).toList());
    }

    void receive(Channel.Item item) {
        Channel.Barrier barrier = item.barrier();
        if (barrier == null) {
            ToServer message = ToServer.read(new WireReader(item.bytes()));
            machine.passTime(job.world.nowMillis - lastMessageMillis, message);
            lastMessageMillis = job.world.nowMillis;
            machine.receive(message);
            return;
        }
        if (barrier.checkpoint() > checkpoint) {
            // A later barrier ends an alignment that is still going on.
            endAlignment();
            checkpoint = barrier.checkpoint();
            aligning = true;
        }
        if (barrier.checkpoint() < checkpoint || !aligning) {
            return;
        }
        inputs.get(item.message().worker()).blocked = true;
        if (barrier.cancelled()) {
            endAlignment();
        } else if (inputs.stream().allMatch(channel -> channel.blocked)) {
            snapshot();
            endAlignment();
        }
    }

    private void endAlignment() {
        aligning = false;
        inputs.forEach(channel -> channel.blocked = false);
    }

    private void snapshot() {
        job.readers.onBarrier(index);
        if (job.world.sabotage.flushesCache()) {
            tables.flush();
        }
        Map<String, MemoryRowStore> copies = new HashMap<>();
        stores.forEach((table, store) -> {
            MemoryRowStore copy = new MemoryRowStore();
            shards().forEach(shard -> copy.copyShard(shard, store));
            copies.put(table, copy);
        });
        job.checkpoint(checkpoint).servers.put(index, new Checkpoint.ServerState(machine.snapshot(), copies));
    }

    @Override
    public void send(int worker, ToWorker sent) {
        Envelope message = sent instanceof ToWorker.Reply reply
                ? new Envelope(Envelope.Kind.REPLY, worker, index, reply.round())
                : sent instanceof ToWorker.Fetched
                        ? new Envelope(
                                Envelope.Kind.REPLY,
                                worker,
                                index,
                                job.workers.get(worker).machine.clock())
                        : new Envelope(Envelope.Kind.CONTROL, worker, index, -1);
        sent.write(job.wire.clear());
        replies.get(worker)
                .add(new Channel.Item(
                        message, sent.getClass().getSimpleName(), job.world.arrivalMillis(), job.wire.toBytes(), null));
    }

    @Override
    public void onEpoch(Epoch epoch) {
        job.world.note(() -> "epoch " + epoch.number() + " ends");
    }

    @Override
    public void onFinished() {
        finished = true;
    }
}
