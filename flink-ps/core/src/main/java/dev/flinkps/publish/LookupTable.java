package dev.flinkps.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.internal.lookup.FollowedRows;
import dev.flinkps.internal.lookup.SegmentFolder;
import dev.flinkps.internal.publish.Poller;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows of any bytes, which a {@link LookupWriter} publishes apart from a model's versions. Neither a gate nor a rollback holds them back, and
 * they wait for no checkpoint. Each row is the newest that was read, so two rows may be of different moments. A table may be larger than the
 * heap, and any number of threads may read it.
 */
public final class LookupTable implements AutoCloseable {
    private static final int POLL_MILLIS = 200;

    private final FollowedRows rows;
    private final Runnable onClose;

    /** For the library's own readers. */
    public LookupTable(FollowedRows rows, Runnable onClose) {
        this.rows = rows;
        this.onClose = onClose;
    }

    /**
     * Reads what a directory holds now.
     *
     * @throws BadInputException if a file is damaged
     */
    public static LookupTable open(Path directory) throws IOException {
        return of(new LocalFolder(directory), false);
    }

    /** Likewise, and then looks for changes on a thread of its own. */
    public static LookupTable following(Path directory) throws IOException {
        return of(new LocalFolder(directory), true);
    }

    /** For the library's own readers. */
    public static LookupTable of(Folder folder, boolean follows) throws IOException {
        FollowedRows rows = new FollowedRows();
        SegmentFolder files = new SegmentFolder(folder);
        files.readInto(rows);
        return new LookupTable(
                rows,
                follows
                        ? new Poller(folder.location(), () -> look(files, rows), POLL_MILLIS, rows::report)::close
                        : () -> {});
    }

    private static void look(SegmentFolder files, FollowedRows rows) {
        try {
            files.readInto(rows);
        } catch (IOException | BadInputException e) {
            if (!Thread.currentThread().isInterrupted()) {
                rows.report("A lookup table cannot be read: " + e.getMessage());
            }
        }
    }

    /** How far the writer has come. Empty until all rows have been read once. */
    public Optional<Instant> time() {
        return Optional.ofNullable(rows.state()).map(state -> Instant.ofEpochMilli(state.time()));
    }

    /** What the writer chose to publish beside the rows. None while there is no {@link #time}. */
    public Map<String, String> properties() {
        FollowedRows.State state = rows.state();
        return state == null ? Map.of() : state.properties();
    }

    /** A copy of the row, or null if there is none. */
    public byte @Nullable [] row(long key) {
        return rows.get(key);
    }

    /** Visits each key at least once, in no particular order. */
    public void forEachKey(LongConsumer action) {
        rows.forEachKey(action);
    }

    /** A number that rises whenever rows may have changed. */
    public long changes() {
        return rows.changes();
    }

    /** How often a part of the table was damaged or could not be read. */
    public long problems() {
        return rows.problems();
    }

    /** Stops following. The rows can still be read. */
    @Override
    public void close() {
        onClose.run();
    }
}
