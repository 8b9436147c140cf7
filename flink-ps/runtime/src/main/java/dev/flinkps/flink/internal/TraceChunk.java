package dev.flinkps.flink.internal;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;

/** A server's events, and what it knows of the job, which may have been rescaled or restored since it was built. */
public record TraceChunk(int workers, int servers, boolean restored, byte[] events) {
    void write(WireWriter out) {
        out.number(workers).number(servers).flag(restored).bytes(events);
    }

    static TraceChunk read(WireReader in) {
        return new TraceChunk(in.integer(), in.integer(), in.flag(), in.bytes());
    }
}
