package dev.flinkps.harness.internal.sim;

import static java.util.Objects.requireNonNull;

import dev.flinkps.harness.internal.check.Emitted;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.store.MemoryRowStore;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A simulated checkpoint, filled in as the barrier passes each task. */
public final class Checkpoint<O> {
    /** A server's shards, and its rows by table. */
    record ServerState(List<byte[]> shards, Map<String, MemoryRowStore> stores) {}

    final long id;
    final Sharding sharding;
    final Map<Integer, byte[]> workers = new TreeMap<>();
    final Map<Integer, ServerState> servers = new TreeMap<>();
    final int[] lanePositions;
    final List<Emitted<O>> emitted;
    /** The workers that have been told to give it up. */
    final BitSet abortNoticed = new BitSet();

    boolean aborted;

    Checkpoint(long id, Sharding sharding, int lanes, List<Emitted<O>> emittedBefore) {
        this.id = id;
        this.sharding = sharding;
        lanePositions = new int[lanes];
        emitted = new ArrayList<>(emittedBefore);
    }

    boolean isComplete() {
        return !aborted && servers.size() == sharding.servers();
    }

    /** Deals the workers' states out in turn, as Flink does with list state. */
    List<byte[]> statesFor(int worker, int workerCount) {
        return workers.entrySet().stream()
                .filter(entry -> entry.getKey() % workerCount == worker)
                .map(Map.Entry::getValue)
                .toList();
    }

    /** Copies a shard's rows into the stores of its new server, and returns the rest of its state. */
    byte[] restoreShard(int shard, Map<String, MemoryRowStore> into) {
        int server = sharding.serverOfShard(shard);
        ServerState state = requireNonNull(servers.get(server));
        state.stores.forEach((table, store) -> requireNonNull(into.get(table)).copyShard(shard, store));
        return state.shards.get(shard - sharding.firstShard(server));
    }
}
