package dev.flinkps.internal.shards;

import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.store.CacheBudget;
import dev.flinkps.internal.store.RowStore;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.internal.wire.RowBatch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** One server's part of every table. */
public final class ServerTables {
    /** A pull that was served, kept so that its push needs neither keys nor lookups. */
    public record Served(List<long[]> keys, List<int[]> hints, List<float[]> values) {
        /** Completes the push that answers this pull. */
        public Contribution complete(ToServer.Push push) {
            List<TableShard.Pushed> tables = new ArrayList<>();
            for (int table = 0; table < keys.size(); table++) {
                RowBatch rows = push.rows().get(table);
                tables.add(
                        rows.isForPulledKeys()
                                ? new TableShard.Pushed(new RowBatch(keys.get(table), rows.values()), hints.get(table))
                                : new TableShard.Pushed(rows));
            }
            return new Contribution(push.worker(), push.round(), push.examples(), push.metrics(), tables);
        }
    }

    private final Sharding sharding;
    private final int server;
    private final CacheBudget budget;
    private final List<TableShard> tables;

    public ServerTables(
            ServerPlan plan, Sharding sharding, int server, long cacheBytes, Function<String, RowStore> storeOfTable) {
        this.sharding = sharding;
        this.server = server;
        budget = new CacheBudget(cacheBytes);
        tables = plan.tables().stream()
                .map(table ->
                        new TableShard(table, plan.seed(), storeOfTable.apply(table.name()), sharding, server, budget))
                .toList();
    }

    public Sharding sharding() {
        return sharding;
    }

    public int server() {
        return server;
    }

    public List<TableShard> all() {
        return tables;
    }

    /**
     * For loading so many rows into each table, with {@link TableShard#endFilling} after each. Small tables come first, and leave
     * what they do not need of the cache to larger ones. Empty ones come last, so that some is kept for them.
     */
    public List<TableShard> inFillingOrder(ToLongFunction<String> rows) {
        budget.shareAmong(tables.size());
        return tables.stream()
                .sorted(Comparator.comparingLong(table -> {
                    long cells = rows.applyAsLong(table.shape().name())
                            * table.shape().stride();
                    return cells == 0 ? Long.MAX_VALUE : cells;
                }))
                .toList();
    }

    public List<TableShape> shapes() {
        return tables.stream().map(TableShard::shape).toList();
    }

    public Served read(List<long[]> keys) {
        List<int[]> hints = new ArrayList<>();
        List<float[]> values = new ArrayList<>();
        for (int table = 0; table < tables.size(); table++) {
            hints.add(new int[keys.get(table).length]);
            values.add(tables.get(table).read(keys.get(table), hints.get(table)));
        }
        return new Served(keys, hints, values);
    }

    /** Applies pushes of one round as one update, and counts them. */
    public void apply(List<Contribution> pushes, RunTotals totals) {
        // Float addition is not associative: only a fixed order makes a round reproducible.
        List<Contribution> ordered = pushes.stream()
                .sorted(Comparator.comparingInt(Contribution::worker))
                .toList();
        for (int i = 0; i < tables.size(); i++) {
            List<TableShard.Pushed> pushed = new ArrayList<>();
            for (Contribution push : ordered) {
                if (push.tables().get(i).rows().keys().length > 0) {
                    pushed.add(push.tables().get(i));
                }
            }
            if (!pushed.isEmpty()) {
                tables.get(i).apply(pushed, ordered.get(0).round());
            }
        }
        ordered.forEach(push -> totals.add(push.examples(), push.metrics()));
    }

    /** Sets the clock by which rows expire. */
    public void advanceTo(int second) {
        tables.forEach(table -> table.advanceTo(second));
    }

    /** Writes every changed row to the store. A checkpoint is complete only with this. */
    public void flush() {
        tables.forEach(TableShard::flush);
    }
}
