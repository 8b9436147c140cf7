package dev.flinkps.internal.server;

import dev.flinkps.internal.shards.Contribution;
import dev.flinkps.internal.shards.RunTotals;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.tables.TableShape;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * What a server keeps in a checkpoint beside its rows. It is stored in one piece for each shard, so that any number of servers can
 * take it over.
 *
 * @param closed how many rounds are closed
 * @param seconds the clock by which rows expire
 * @param unapplied the pushes that wait for their round or for a cut
 */
record ServerCheckpoint(long closed, int seconds, List<Contribution> unapplied, RunTotals totals) {
    /** The piece of each of the server's shards, in order. */
    List<byte[]> write(ServerTables tables) {
        int first = tables.sharding().firstShard(tables.server());
        int count = tables.sharding().firstShard(tables.server() + 1) - first;
        List<List<Contribution>> parts = unapplied.stream()
                .map(push -> push.split(tables.all(), first, count))
                .toList();
        List<Long> horizons = tables.all().stream().map(TableShard::horizon).toList();
        return IntStream.range(0, count)
                .mapToObj(i -> new ShardSnapshot(
                        tables.shapes(),
                        closed,
                        seconds,
                        horizons,
                        tables.all().stream()
                                .map(table -> (table.rowCount() + i) / count)
                                .toList(),
                        parts.stream()
                                .map(part -> part.get(i))
                                .filter(push -> !push.isEmpty())
                                .toList(),
                        first + i == 0 ? totals : new RunTotals()))
                .map(ShardSnapshot::encode)
                .toList();
    }

    /** Joins the pieces of the shards that a server has taken over, and readies its tables. */
    static ServerCheckpoint restore(List<byte[]> pieces, ServerTables tables, boolean resetsSlots) {
        List<ShardSnapshot> shards = pieces.stream()
                .map(bytes -> ShardSnapshot.decode(
                        bytes, tables.all().stream().map(TableShard::table).toList(), resetsSlots))
                .toList();
        int seconds = shards.stream().mapToInt(ShardSnapshot::seconds).max().orElse(0);
        preload(shards, tables, seconds);
        return new ServerCheckpoint(
                // A worker that was joining held some servers back. It joins again, at no earlier round than any
                // reached.
                shards.stream().mapToLong(ShardSnapshot::closed).max().orElse(0),
                seconds,
                shards.stream().flatMap(shard -> shard.pending().stream()).toList(),
                tables.server() == 0 && !shards.isEmpty() ? shards.get(0).totals() : new RunTotals());
    }

    private static void preload(List<ShardSnapshot> shards, ServerTables tables, int seconds) {
        List<String> names = tables.shapes().stream().map(TableShape::name).toList();
        ToLongFunction<String> rows = name -> shards.stream()
                .mapToLong(shard -> shard.rowCounts().get(names.indexOf(name)))
                .sum();
        for (TableShard table : tables.inFillingOrder(rows)) {
            int index = names.indexOf(table.shape().name());
            shards.stream()
                    .map(shard -> shard.tables().get(index))
                    .filter(stored -> !table.shape().continues(stored))
                    .findAny()
                    .ifPresent(table::resetSlots);
            long horizon = shards.stream()
                    .mapToLong(shard -> shard.horizons().get(index))
                    .max()
                    .orElse(0);
            table.preload(seconds, horizon, rows.applyAsLong(table.shape().name()));
            table.endFilling();
        }
    }
}
