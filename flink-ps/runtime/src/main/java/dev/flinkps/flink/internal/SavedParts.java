package dev.flinkps.flink.internal;

import dev.flinkps.internal.model.Manifest;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.Progress;
import java.util.List;

/** What one server has written of the model. Server 0's run and progress are the job's. */
public record SavedParts(String run, int server, int servers, Progress progress, List<Manifest.Table> tables) {
    /** Only names the run, as the job starts. */
    public static SavedParts opening(String run) {
        return new SavedParts(run, 0, 0, Progress.NONE, List.of());
    }

    public boolean isOpening() {
        return servers == 0;
    }

    void write(WireWriter out) {
        out.text(run).number(server).number(servers).progress(progress);
        out.list(
                tables,
                table -> out.text(table.name())
                        .number(table.width())
                        .number(table.slots())
                        .text(table.optimizer())
                        .list(table.tensorShape(), extent -> out.number(extent))
                        .list(
                                table.parts(),
                                part -> out.text(part.file())
                                        .number(part.rows())
                                        .text(part.sha256())
                                        .number(part.lowestHash())
                                        .number(part.highestHash())));
    }

    static SavedParts read(WireReader in) {
        return new SavedParts(
                in.text(),
                in.integer(),
                in.integer(),
                in.progress(),
                in.list(() -> new Manifest.Table(
                        in.text(),
                        in.integer(),
                        in.integer(),
                        in.text(),
                        in.list(in::integer),
                        in.list(() ->
                                new Manifest.Part(in.text(), in.integer(), in.text(), in.number(), in.number())))));
    }
}
