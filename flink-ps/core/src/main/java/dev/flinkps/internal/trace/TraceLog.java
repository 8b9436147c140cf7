package dev.flinkps.internal.trace;

import dev.flinkps.internal.wire.WireWriter;
import java.util.function.Consumer;

/** Gathers one server's events into chunks, each of which starts with the server's number. */
public final class TraceLog {
    /** Few, since what is still here when a job fails is what its owner most wants to see. */
    private static final int EVENTS_PER_CHUNK = 16;

    private final int server;
    private final Consumer<byte[]> chunks;
    private final WireWriter buffer = new WireWriter();
    private int events;

    public TraceLog(int server, Consumer<byte[]> chunks) {
        this.server = server;
        this.chunks = chunks;
    }

    public void add(TraceEvent event) {
        event.write(events++ == 0 ? buffer.clear().number(server) : buffer);
        if (events == EVENTS_PER_CHUNK || event instanceof TraceEvent.Finished) {
            flush();
        }
    }

    /** Call it before each barrier, so that a checkpoint cuts the trace where it cuts the model. */
    public void flush() {
        if (events > 0) {
            events = 0;
            chunks.accept(buffer.toBytes());
        }
    }
}
