package dev.flinkps.internal.shards;

import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.Metrics;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** One worker's push to one server, with its keys filled in. There is one entry for each table. */
public record Contribution(int worker, long round, int examples, Metrics metrics, List<TableShard.Pushed> tables) {
    /** The part that belongs to each shard from {@code first} on. Examples and metrics go with shard 0. */
    public List<Contribution> split(List<TableShard> owners, int first, int count) {
        List<List<RowBatch>> byTable = IntStream.range(0, tables.size())
                .mapToObj(table ->
                        split(tables.get(table).rows(), owners.get(table).sharding(), first, count))
                .toList();
        return IntStream.range(0, count)
                .mapToObj(i -> new Contribution(
                        worker,
                        round,
                        first + i == 0 ? examples : 0,
                        first + i == 0 ? metrics : Metrics.NONE,
                        byTable.stream()
                                .map(parts -> new TableShard.Pushed(parts.get(i)))
                                .toList()))
                .toList();
    }

    private static List<RowBatch> split(RowBatch rows, Sharding sharding, int first, int count) {
        if (rows.keys().length == 0) {
            return Collections.nCopies(count, rows);
        }
        List<LongArrayList> keys =
                Stream.generate(LongArrayList::new).limit(count).toList();
        List<FloatArrayList> values =
                Stream.generate(FloatArrayList::new).limit(count).toList();
        int width = rows.values().length / rows.keys().length;
        for (int row = 0; row < rows.keys().length; row++) {
            int part = sharding.shardOf(rows.keys()[row]) - first;
            keys.get(part).add(rows.keys()[row]);
            values.get(part).addElements(values.get(part).size(), rows.values(), row * width, width);
        }
        return IntStream.range(0, count)
                .mapToObj(i ->
                        new RowBatch(keys.get(i).toLongArray(), values.get(i).toFloatArray()))
                .toList();
    }

    /** Covers the pushed keys and values. */
    public int checksum() {
        CRC32C crc = new CRC32C();
        WireWriter bytes = new WireWriter();
        for (TableShard.Pushed table : tables) {
            table.rows().write(bytes.clear());
            crc.update(bytes.array(), 0, bytes.size());
        }
        return (int) crc.getValue();
    }

    public boolean isEmpty() {
        return examples == 0 && tables.stream().allMatch(table -> table.rows().keys().length == 0);
    }
}
