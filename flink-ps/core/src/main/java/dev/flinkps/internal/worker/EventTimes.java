package dev.flinkps.internal.worker;

import static dev.flinkps.internal.protocol.Participant.NO_TIME;

import dev.flinkps.internal.protocol.Participant;
import it.unimi.dsi.fastutil.longs.LongArrayFIFOQueue;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives a worker's outputs the timestamps of their examples. Examples are learned in the order of their arrival, so their timestamps
 * wait here in a queue beside them. For a dataset it stays empty.
 */
final class EventTimes<O> implements Batch.Outputs<O> {
    /**
     * What a checkpoint keeps.
     *
     * @param pending one for each pending example, or none if no example has one
     * @param reached the time of an output that belongs to no batch
     */
    record Stored(long[] pending, long reached) {
        static final Stored NONE = new Stored(new long[0], NO_TIME);

        boolean isEmpty() {
            return pending.length == 0 && reached == NO_TIME;
        }
    }

    private final Participant.Host<O> host;
    private final LongArrayFIFOQueue pending = new LongArrayFIFOQueue();
    private long reached = NO_TIME;

    private long[] ofBatch = new long[0];
    private int batchSize;
    private long latestOfBatch = NO_TIME;

    /** Whether the batch may yet turn out to have one plain output for each example. Until that is known, they are held. */
    private boolean mayPair;

    private final List<O> held = new ArrayList<>();

    EventTimes(Participant.Host<O> host) {
        this.host = host;
    }

    void add(long time) {
        pending.enqueue(time);
    }

    void reach(long time) {
        reached = Math.max(reached, time);
    }

    /** The oldest pending examples are about to be computed. */
    void beginBatch(int size) {
        batchSize = pending.isEmpty() ? 0 : size;
        if (ofBatch.length < batchSize) {
            ofBatch = new long[batchSize];
        }
        latestOfBatch = NO_TIME;
        mayPair = false;
        for (int example = 0; example < batchSize; example++) {
            ofBatch[example] = pending.dequeueLong();
            latestOfBatch = Math.max(latestOfBatch, ofBatch[example]);
            mayPair |= ofBatch[example] != ofBatch[0];
        }
        reach(latestOfBatch);
    }

    @Override
    public void emit(O output) {
        if (mayPair && held.size() < batchSize) {
            held.add(host.copyOf(output));
        } else {
            release(false);
            host.emit(output, latestOfBatch);
        }
    }

    @Override
    public void emitFor(int example, O output) {
        release(false);
        host.emit(output, batchSize == 0 ? NO_TIME : ofBatch[example]);
    }

    void endBatch() {
        release(held.size() == batchSize);
    }

    private void release(boolean paired) {
        if (mayPair) {
            mayPair = false;
            for (int at = 0; at < held.size(); at++) {
                host.emit(held.get(at), paired ? ofBatch[at] : latestOfBatch);
            }
            held.clear();
        }
    }

    void emitBetweenBatches(O output) {
        host.emit(output, reached);
    }

    Stored snapshot() {
        long[] times = new long[pending.size()];
        boolean any = false;
        for (int at = 0; at < times.length; at++) {
            // The queue can be read only at its ends, so it is turned once round.
            times[at] = pending.dequeueLong();
            pending.enqueue(times[at]);
            any |= times[at] != NO_TIME;
        }
        return new Stored(any ? times : new long[0], reached);
    }

    /** Takes over the times of so many restored examples of a stream. */
    void restore(Stored stored, int examples) {
        for (int at = 0; at < examples; at++) {
            add(stored.pending.length == 0 ? NO_TIME : stored.pending[at]);
        }
        reach(stored.reached);
    }
}
