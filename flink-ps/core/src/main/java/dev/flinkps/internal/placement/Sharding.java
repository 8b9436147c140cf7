package dev.flinkps.internal.placement;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.hash.KeyHash;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Partitioner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a key lives. Keys map to a fixed number of logical shards, and each server owns a run of them: the same run
 * that Flink gives it as key groups. Stored state depends on both functions, so they must never change.
 */
public final class Sharding {
    private final int servers;
    private final int[] serverOfShard;
    /** Null for the usual case of hashing, which then costs no call. */
    private final @Nullable ParameterTable placed;

    public Sharding(int shards, int servers) {
        this(IntStream.range(0, shards).map(shard -> shard * servers / shards).toArray(), servers, null);
    }

    private Sharding(int[] serverOfShard, int servers, @Nullable ParameterTable placed) {
        this.serverOfShard = serverOfShard;
        this.servers = servers;
        this.placed = placed;
    }

    /** Where this table's keys live. */
    public Sharding of(ParameterTable table) {
        return new Sharding(serverOfShard, servers, table.partitioner().equals(Partitioner.hash()) ? null : table);
    }

    public int shards() {
        return serverOfShard.length;
    }

    public int servers() {
        return servers;
    }

    public int shardOf(long key) {
        return placed == null ? KeyHash.shardOf(key, shards()) : placedShardOf(placed, key);
    }

    private int placedShardOf(ParameterTable table, long key) {
        int shard = table.partitioner().shard(key, shards());
        if (shard < 0 || shard >= shards()) {
            throw new BadInputException("The partitioner of table " + table.name() + " put key " + key + " on shard "
                    + shard + ", but the shards are 0 to " + (shards() - 1) + ".");
        }
        return shard;
    }

    public int serverOfShard(int shard) {
        return serverOfShard[shard];
    }

    public int serverOf(long key) {
        return serverOfShard[shardOf(key)];
    }

    /** Whether a server may own any key whose {@linkplain KeyHash#of hash} lies in this range. */
    public boolean mayOwn(int server, long lowestHash, long highestHash) {
        return placed != null
                || (KeyHash.shardOfHash(lowestHash, shards()) < firstShard(server + 1)
                        && KeyHash.shardOfHash(highestHash, shards()) >= firstShard(server));
    }

    /** The first shard of {@code server}; the next server's first ends its run. */
    public int firstShard(int server) {
        return (server * shards() + servers - 1) / servers;
    }
}
