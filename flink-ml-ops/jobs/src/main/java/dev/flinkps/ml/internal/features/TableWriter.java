package dev.flinkps.ml.internal.features;

import dev.flinkps.publish.LookupWriter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;

/** Joins the {@link RowFeed}s of all subtasks into one lookup table. It is whole once each has made a sweep. */
final class TableWriter implements Closeable {
    private static final long NANOS_FOR_ROWS = 200_000_000;
    private static final long NANOS_FOR_A_TIME = 500_000_000;

    private final LookupWriter table;
    private final BitSet begun = new BitSet();
    private final BitSet ended = new BitSet();
    private long[] times = {};
    private boolean isWhole;
    private boolean hasNewRows;
    private long time;
    private long writtenTime;
    private long writtenAtNanos = System.nanoTime();

    TableWriter(LookupWriter table) {
        this.table = table;
    }

    static int signsOf(Block block) {
        return block.bytes()[block.bytes().length - RowFeed.TAIL_BYTES];
    }

    void add(Block block) throws IOException {
        int subtask = block.number();
        if ((signsOf(block) & RowFeed.BEGINS) != 0) {
            begin(subtask);
        }
        ByteBuffer in = ByteBuffer.wrap(block.bytes());
        while (in.remaining() > RowFeed.TAIL_BYTES) {
            long key = in.getLong();
            byte[] row = new byte[in.getInt()];
            in.get(row);
            table.put(key, row);
            hasNewRows = true;
        }
        if ((in.get() & RowFeed.ENDS) != 0 && begun.get(subtask)) {
            ended.set(subtask);
        }
        times = Arrays.copyOf(times, in.getInt());
        times[subtask] = in.getLong();
        time = Arrays.stream(times).min().orElseThrow();
        table.advanceTo(time);
        if (!isWhole && ended.cardinality() == times.length) {
            isWhole = true;
            table.complete();
            noteWritten();
        } else if (System.nanoTime() - writtenAtNanos > (hasNewRows ? NANOS_FOR_ROWS : NANOS_FOR_A_TIME)) {
            flush();
        }
    }

    private void begin(int subtask) throws IOException {
        if (isWhole) {
            flush();
            table.restart();
            isWhole = false;
            begun.clear();
            ended.clear();
        }
        begun.set(subtask);
    }

    void flush() throws IOException {
        if (hasNewRows || time != writtenTime) {
            table.flush();
            noteWritten();
        }
    }

    private void noteWritten() {
        hasNewRows = false;
        writtenTime = time;
        writtenAtNanos = System.nanoTime();
    }

    @Override
    public void close() throws IOException {
        table.close();
    }
}
