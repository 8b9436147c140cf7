package dev.flinkps.statefun;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.store.CacheBudget;
import dev.flinkps.internal.store.MemoryRowStore;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.table.ParameterTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.statefun.sdk.java.Context;
import org.apache.flink.statefun.sdk.java.message.Message;

/** Holds rows with their slots, and runs on them the code that Flink's servers run. */
record StoreShard(Settings settings) implements Wire.Handler {
    @Override
    public void onExternal(Context context, Message message) {
        throw new BadInputException("Send requests to flinkps/store.");
    }

    @Override
    public void onInternal(Context context, WireReader message) {
        boolean push = message.flag();
        long round = message.number();
        long request = message.number();
        TableRows asked = TableRows.read(message);
        try {
            new Answer(request, "", 0, handle(context, asked, push, round)).sendToCaller(context);
        } catch (RuntimeException e) {
            // The asking function must hear of every failure, or its request would stay open.
            new Answer(request, Wire.error(e).get("error").asText(), 0, new TableRows()).sendToCaller(context);
        }
    }

    private TableRows handle(Context context, TableRows asked, boolean push, long round) {
        Map<String, TableShape> shapes = new TreeMap<>();
        TableRows stored = Wire.state(context)
                .map(in -> {
                    in.list(() -> TableShape.read(in)).forEach(shape -> shapes.put(shape.name(), shape));
                    return TableRows.read(in);
                })
                .orElseGet(TableRows::new);
        Map<String, TableShard> tables = new HashMap<>();
        TableRows read = new TableRows();
        asked.forEach((name, key, values) -> {
            TableShard table = tables.computeIfAbsent(name, unused -> open(settings.table(name), shapes));
            if (stored.get(name, key).length > 0) {
                table.load(key, stored.get(name, key));
            }
            if (push) {
                table.apply(List.of(new TableShard.Pushed(new RowBatch(new long[] {key}, values))), round);
            } else {
                read.put(name, key, table.read(new long[] {key}, new int[1]));
            }
        });
        if (push) {
            tables.forEach((name, table) -> table.forEachRow((key, cells) -> stored.put(name, key, cells.clone())));
            WireWriter state = Wire.writer();
            if (stored.write(state.list(shapes.values(), shape -> shape.write(state)))
                            .size()
                    > Wire.MAX_SHARD_BYTES) {
                throw new BadInputException(
                        "Shard " + context.self().id() + " would pass its limit of 4 MiB, and did not take the push.");
            }
            Wire.setState(context, state);
        }
        return read;
    }

    private TableShard open(ParameterTable table, Map<String, TableShape> shapes) {
        TableShape stored = shapes.computeIfAbsent(table.name(), unused -> TableShape.of(table));
        if (!stored.equals(TableShape.of(table))) {
            throw new BadInputException("Table " + table.name() + " is stored with " + stored.describe()
                    + ", but is served with " + TableShape.of(table).describe() + ".");
        }
        return new TableShard(
                table,
                settings.seed(),
                new MemoryRowStore(),
                new Sharding(settings.shards(), 1),
                0,
                new CacheBudget(Long.MAX_VALUE));
    }
}
