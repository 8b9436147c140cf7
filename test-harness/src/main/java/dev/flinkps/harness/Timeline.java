package dev.flinkps.harness;

import dev.flinkps.internal.trace.TraceEvent;
import dev.flinkps.internal.trace.TraceReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * One server's events, with its reads in their places between them. A trace tells of a read only with its push, so this looks as far
 * ahead as the server's slowest push needs.
 */
final class Timeline {
    /** The read for a worker's n-th batch, which came after so many of the server's updates. */
    record Read(long updates, int worker, long batch) {}

    private record Entry(TraceEvent event, long updatesAfter) {}

    private final TraceReader trace;
    private final int server;
    private final boolean synchronous;
    private final long[] batches;
    private final ArrayDeque<Entry> events = new ArrayDeque<>();
    private final PriorityQueue<Read> reads = new PriorityQueue<>(Comparator.comparingLong(Read::updates)
            .thenComparingLong(Read::batch)
            .thenComparingInt(Read::worker));
    private long updates;
    private long updatesAhead;
    private @Nullable TraceEvent furthest;

    Timeline(TraceReader trace, int server) throws IOException {
        this.trace = trace;
        this.server = server;
        synchronous = trace.header().consistency().isSynchronous();
        batches = new long[trace.header().workers()];
        lookAhead();
    }

    private void lookAhead() throws IOException {
        while (updatesAhead <= updates + trace.longestReadAge(server)) {
            TraceEvent event = trace.nextEvent(server);
            if (event == null) {
                return;
            }
            if (event instanceof TraceEvent.Pushed push) {
                reads.add(new Read(updatesAhead - push.readAge(), push.worker(), batches[push.worker()]++));
            }
            boolean isUpdate = event instanceof TraceEvent.Pushed
                    ? !synchronous && !(furthest instanceof TraceEvent.Held)
                    : event instanceof TraceEvent.RoundApplied
                            || event instanceof TraceEvent.Released
                            || event instanceof TraceEvent.Aged
                            || event instanceof TraceEvent.CutsDropped;
            updatesAhead += isUpdate ? 1 : 0;
            events.add(new Entry(event, updatesAhead));
            furthest = event;
        }
    }

    /** A read that comes before the next event. */
    @Nullable
    Read dueRead() {
        Read read = reads.peek();
        return read != null && read.updates <= updates ? read : null;
    }

    void passRead() {
        reads.remove();
    }

    /** Null at the end of the trace. */
    @Nullable
    TraceEvent nextEvent() {
        return events.isEmpty() ? null : events.element().event;
    }

    void passEvent() throws IOException {
        updates = events.remove().updatesAfter;
        lookAhead();
    }
}
