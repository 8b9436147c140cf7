package dev.flinkps.internal.server;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.labels.LabelGates;
import dev.flinkps.internal.shards.Contribution;
import dev.flinkps.internal.shards.RunTotals;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.table.ParameterTable;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The stored form of one logical shard, apart from its rows.
 *
 * @param tables as the rows are stored, in the order of the job's tables
 * @param closed how many rounds are closed
 * @param seconds the clock by which rows expire
 * @param horizons for each table, the second before which a last push means that its row has expired
 * @param rowCounts for each table, the shard's even share of its server's rows
 * @param pending the pushes of synchronous rounds that are still open
 * @param totals empty but for shard 0
 */
record ShardSnapshot(
        List<TableShape> tables,
        long closed,
        int seconds,
        List<Long> horizons,
        List<Long> rowCounts,
        List<Contribution> pending,
        RunTotals totals) {
    private static final int VERSION = 3;

    byte[] encode() {
        WireWriter out = new WireWriter().number(VERSION);
        out.list(tables, table -> table.write(out));
        out.number(closed).number(seconds).list(horizons, out::number).list(rowCounts, out::number);
        out.list(
                pending,
                push -> out.number(push.worker())
                        .number(push.round())
                        .number(push.examples())
                        .metrics(push.metrics())
                        .list(push.tables(), table -> table.rows().write(out)));
        totals.write(out);
        out.flag(totals.labelGate != null);
        if (totals.labelGate != null) {
            totals.labelGate.write(out);
        }
        return out.toBytes();
    }

    /**
     * Reads a snapshot for a job with these tables, which may be in another order, and more.
     *
     * @param resetsSlots whether their update functions may be others
     */
    static ShardSnapshot decode(byte[] bytes, List<ParameterTable> planned, boolean resetsSlots) {
        List<TableShape> tables = planned.stream().map(TableShape::of).toList();
        WireReader in = new WireReader(bytes);
        int version = in.version("A shard's state", 1, VERSION);
        List<TableShape> stored = in.list(() -> TableShape.read(in));
        for (TableShape table : stored) {
            requireAmong(
                    table,
                    planned.stream()
                            .map(now -> TableShape.of(now.growthFrom(table.width())
                                    .map(ParameterTable.Growth::smaller)
                                    .orElse(now)))
                            .toList(),
                    resetsSlots);
        }
        List<TableShape> shapes = arrange(stored, stored, tables, table -> table);
        long closed = in.number();
        int seconds = in.integer();
        List<Long> horizons = arrange(in.list(in::number), stored, tables, table -> 0L);
        List<Long> rowCounts = arrange(in.list(in::number), stored, tables, table -> 0L);
        List<Contribution> pending = in.list(() -> new Contribution(
                in.integer(),
                in.number(),
                in.integer(),
                in.metrics(),
                usable(
                        arrange(in.list(() -> RowBatch.read(in)), stored, tables, table -> RowBatch.EMPTY),
                        shapes,
                        tables)));
        RunTotals totals = RunTotals.read(in);
        totals.labelGate = version >= 2 && in.flag() ? LabelGates.read(in, version >= 3) : null;
        return new ShardSnapshot(shapes, closed, seconds, horizons, rowCounts, pending, totals);
    }

    /** A push means nothing to an update function that expects other columns. */
    private static List<TableShard.Pushed> usable(List<RowBatch> pushes, List<TableShape> from, List<TableShape> to) {
        return IntStream.range(0, pushes.size())
                .mapToObj(i -> to.get(i).continues(from.get(i))
                        ? to.get(i).widened(pushes.get(i), from.get(i))
                        : from.get(i).pushWidth() == to.get(i).pushWidth()
                                        && from.get(i).width() == to.get(i).width()
                                ? pushes.get(i)
                                : RowBatch.EMPTY)
                .map(TableShard.Pushed::new)
                .toList();
    }

    private static void requireAmong(TableShape stored, List<TableShape> tables, boolean resetsSlots) {
        TableShape now = tables.stream()
                .filter(table -> table.name().equals(stored.name()))
                .findAny()
                .orElseThrow(() -> new BadInputException(
                        "The checkpoint holds table " + stored.name() + ", which this job does not have."));
        if (!now.continues(stored) && !(resetsSlots && now.hasRowsOf(stored))) {
            throw new BadInputException("Table " + stored.name() + " was checkpointed with " + stored.describe()
                    + ", but this job has " + now.describe() + "."
                    + (now.hasRowsOf(stored)
                            ? " To keep the values and reset the slots, call `resetSlots(true)`."
                                    + " If only the update function's class was renamed, let its name() return the old name."
                            : ""));
        }
    }

    private static <T> List<T> arrange(
            List<T> values, List<TableShape> from, List<TableShape> to, Function<TableShape, T> absent) {
        List<String> names = from.stream().map(TableShape::name).toList();
        return to.stream()
                .map(table ->
                        names.contains(table.name()) ? values.get(names.indexOf(table.name())) : absent.apply(table))
                .toList();
    }
}
