package dev.flinkps.internal.trace;

import dev.flinkps.internal.model.WarmStart;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.worker.Consistency;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The job that a trace belongs to.
 *
 * @param version from 2 on, the trace of a stream holds its examples
 * @param arithmetic that of the worker. Before version 3 it is not stored, and is 0
 */
public record TraceHeader(
        int version,
        String run,
        int workers,
        int servers,
        int shards,
        boolean streaming,
        Consistency consistency,
        long seed,
        List<TableShape> tables,
        @Nullable WarmStart warmStart,
        Map<String, String> properties,
        int arithmetic) {
    private static final int VERSION = 3;

    public static TraceHeader of(
            String run,
            ServerPlan plan,
            Sharding sharding,
            int workers,
            @Nullable WarmStart warmStart,
            Map<String, String> properties,
            int arithmetic) {
        List<TableShape> tables = plan.tables().stream().map(TableShape::of).toList();
        return new TraceHeader(
                VERSION,
                run,
                workers,
                sharding.servers(),
                sharding.shards(),
                plan.streaming(),
                plan.consistency(),
                plan.seed(),
                tables,
                warmStart,
                properties,
                arithmetic);
    }

    public boolean holdsExamples() {
        return streaming && version >= 2;
    }

    public byte[] encode() {
        WireWriter out = new WireWriter()
                .number(version)
                .text(run)
                .number(workers)
                .number(servers)
                .number(shards);
        out.flag(streaming).text(consistency.toString()).number(seed).list(tables, table -> table.write(out));
        out.flag(warmStart != null);
        if (warmStart != null) {
            out.text(warmStart.location()).text(warmStart.sha256());
        }
        return out.list(properties.entrySet(), entry -> out.text(entry.getKey()).text(entry.getValue()))
                .number(arithmetic)
                .toBytes();
    }

    public static TraceHeader decode(String file, byte[] bytes) {
        WireReader in = new WireReader(bytes);
        int version = in.version(file, 1, VERSION);
        return new TraceHeader(
                version,
                in.text(),
                in.integer(),
                in.integer(),
                in.integer(),
                in.flag(),
                Consistency.parse(in.text()),
                in.number(),
                in.list(() -> TableShape.read(in)),
                in.flag() ? new WarmStart(in.text(), in.text()) : null,
                in.map(in::text, in::text),
                version < 3 ? 0 : in.integer());
    }
}
