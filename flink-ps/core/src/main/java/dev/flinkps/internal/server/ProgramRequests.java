package dev.flinkps.internal.server;

import static java.util.Objects.requireNonNull;

import dev.flinkps.internal.keys.Floats;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.protocol.Values;
import dev.flinkps.internal.shards.Contribution;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.kv.PullFunction;
import dev.flinkps.metric.Metrics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers the fetches of programs on one server, and fills in the keys that their messages leave out. */
final class ProgramRequests {
    private record Use(int worker, int table) {}

    /** Keys, and where in the cache their last read found them. */
    private record Remembered(long[] keys, int[] hints) {}

    private final ServerPlan plan;
    private final ServerTables tables;
    private final Map<Use, Remembered> lastKeys = new HashMap<>();
    /** A program waits for each fetch, so it has at most one here. */
    private final List<ToServer.Fetch> parked = new ArrayList<>();

    ProgramRequests(ServerPlan plan, ServerTables tables) {
        this.plan = plan;
        this.tables = tables;
    }

    private Remembered keysOf(int worker, int table, long[] sent) {
        Use use = new Use(worker, table);
        if (sent.length > 0) {
            lastKeys.put(use, new Remembered(sent, new int[0]));
        }
        return requireNonNull(lastKeys.get(use));
    }

    /** The store as a push. An init is carried out at once, and leaves none. */
    Optional<Contribution> accept(ToServer.Store store) {
        Remembered known = keysOf(store.worker(), store.table(), store.keys());
        RowBatch rows = new RowBatch(known.keys, store.values().floats());
        if (store.init()) {
            tables.all().get(store.table()).setIfAbsent(rows);
            return Optional.empty();
        }
        TableShape shape = tables.all().get(store.table()).shape();
        if (shape.admits()) {
            rows = new RowBatch(known.keys, Floats.withColumn(rows.values(), shape.width(), row -> 1));
        }
        List<TableShard.Pushed> pushed =
                new ArrayList<>(Collections.nCopies(tables.all().size(), new TableShard.Pushed(RowBatch.EMPTY)));
        pushed.set(store.table(), new TableShard.Pushed(rows, known.hints));
        return Optional.of(new Contribution(store.worker(), store.round(), 0, Metrics.NONE, pushed));
    }

    void park(ToServer.Fetch fetch) {
        parked.add(fetch);
    }

    void serve(long closed, ServerMachine.Host host) {
        for (Iterator<ToServer.Fetch> waiting = parked.iterator(); waiting.hasNext(); ) {
            ToServer.Fetch fetch = waiting.next();
            if (fetch.needs() <= closed) {
                waiting.remove();
                host.send(fetch.worker(), new ToWorker.Fetched(tables.server(), closed, answer(fetch)));
            }
        }
    }

    private List<Values> answer(ToServer.Fetch fetch) {
        if (fetch.table() == ToServer.Fetch.NO_TABLE) {
            return List.of();
        }
        TableShard table = tables.all().get(fetch.table());
        long[] keys = keysOf(fetch.worker(), fetch.table(), fetch.keys()).keys;
        int[] hints = new int[keys.length];
        float[] values = table.read(keys, hints);
        lastKeys.put(new Use(fetch.worker(), fetch.table()), new Remembered(keys, hints));
        TableShape shape = table.shape();
        if (fetch.function().isEmpty()) {
            return List.of(fetch.half() ? Values.Half.of(values, shape.name()) : new Values.Exact(values));
        }
        PullFunction function = requireNonNull(plan.functions().get(fetch.function()));
        List<Values> results = new ArrayList<>(keys.length);
        for (int row = 0; row < keys.length; row++) {
            int width = keys[row] == shape.rows() - 1 ? shape.lastWidth() : shape.width();
            float[] copy = Arrays.copyOfRange(values, row * shape.width(), row * shape.width() + width);
            long key = shape.tensor().isEmpty() ? keys[row] : keys[row] * shape.width();
            // The function may reuse its result for the next row.
            results.add(new Values.Exact(
                    function.compute(key, copy, fetch.argument()).clone()));
        }
        return results;
    }
}
