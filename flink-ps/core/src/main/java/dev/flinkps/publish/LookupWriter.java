package dev.flinkps.publish;

import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.internal.lookup.Segment;
import dev.flinkps.internal.lookup.SegmentFolder;
import dev.flinkps.internal.lookup.SegmentLog;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/**
 * Publishes a {@link LookupTable}. A writer puts all rows, calls {@link #complete}, and then puts those that change. Now and then it calls
 * {@link #restart} and puts all rows again, which removes the others, and keeps the table's files small. Use it from one thread.
 */
public final class LookupWriter implements Closeable {
    /** The most that a row may have. With a header, it stays below what a Kafka broker takes by default. */
    public static final int MOST_ROW_BYTES = 900_000;

    private static final int ROW_HEADER_BYTES = Long.BYTES + Integer.BYTES;

    private final SegmentLog log;
    private final Map<String, String> properties;
    private final ByteBuffer rows = ByteBuffer.allocate(ROW_HEADER_BYTES + MOST_ROW_BYTES);
    private long generation;
    private int number;
    private boolean whole;
    private long time;

    /** For the library's own writers. */
    public LookupWriter(SegmentLog log, Map<String, String> properties) throws IOException {
        this.log = log;
        this.properties = Map.copyOf(properties);
        generation = log.newGeneration();
    }

    /** Replaces the table in a directory, once it is {@link #complete}. */
    public static LookupWriter to(Path directory, Map<String, String> properties) throws IOException {
        return new LookupWriter(new SegmentFolder(new LocalFolder(directory)), properties);
    }

    /** Readers see the row after the next {@link #flush}, or sooner. */
    public void put(long key, byte[] row) throws IOException {
        Check.between("the bytes of a row", row.length, 0, MOST_ROW_BYTES);
        if (rows.remaining() < ROW_HEADER_BYTES + row.length) {
            flush();
        }
        rows.putLong(key).putInt(row.length).put(row);
    }

    /** Says that the rows which have been put hold all that happened before this time, in milliseconds since 1970. */
    public void advanceTo(long millis) {
        time = millis;
    }

    public void flush() throws IOException {
        log.append(new Segment(
                generation, number++, whole, time, properties, Arrays.copyOf(rows.array(), rows.position())));
        rows.clear();
    }

    /** Says that every row has been put since the start or the last {@link #restart}. It flushes, and drops all that is older. */
    public void complete() throws IOException {
        whole = true;
        flush();
        log.dropBefore(generation);
    }

    /** All rows are about to be put again. */
    public void restart() throws IOException {
        generation = Math.max(generation + 1, log.newGeneration());
        number = 0;
        whole = false;
    }

    /** Drops what has not been flushed. */
    @Override
    public void close() throws IOException {
        log.close();
    }
}
