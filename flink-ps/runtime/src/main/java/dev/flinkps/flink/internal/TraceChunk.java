package dev.flinkps.flink.internal;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;

/** The content of a trace's frame, and what its sender knows of the job, which may have been rescaled or restored since it was built. */
public record TraceChunk(int workers, int servers, boolean restored, byte[] content) {
    /** In place of a count that the sender does not know. */
    public static final int UNKNOWN = 0;

    /** Whether nothing says that the job has another size than this. */
    public boolean fits(int recordedWorkers, int recordedServers) {
        return (workers == UNKNOWN || workers == recordedWorkers) && (servers == UNKNOWN || servers == recordedServers);
    }

    void write(WireWriter out) {
        out.number(workers).number(servers).flag(restored).bytes(content);
    }

    static TraceChunk read(WireReader in) {
        return new TraceChunk(in.integer(), in.integer(), in.flag(), in.bytes());
    }
}
