package dev.flinkps.ml.internal.features;

import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.events.FeatureRow;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * What one {@link RowStage} tells the {@link TableWriter}: the rows that have changed, and those of its sweeps. A block's number is the subtask.
 *
 * <pre>for each row: long key, int length, bytes; and in the end byte signs, int subtasks, long time</pre>
 */
final class RowFeed {
    /** The signs: a sweep begins before the rows, it ends after them, and it is the last one. */
    static final int BEGINS = 1;

    static final int ENDS = 2;
    static final int LAST = 4;
    static final int TAIL_BYTES = 1 + Integer.BYTES + Long.BYTES;

    private static final int BLOCK_BYTES = 256 << 10;
    private static final int MOST_CHANGES = 50_000;

    private final int subtask;
    private final int subtasks;
    private final Consumer<Block> writer;
    private final Long2ObjectOpenHashMap<FeatureRow> changed = new Long2ObjectOpenHashMap<>();
    private final DataOutputSerializer out = new DataOutputSerializer(1024);

    /** Unless versions are published, only the last sweep is wanted. */
    private boolean isWanted;

    private int signs;
    private long time;
    private long changesOfTotals = -1;

    RowFeed(int subtask, int subtasks, boolean publishes, Consumer<Block> writer) {
        this.subtask = subtask;
        this.subtasks = subtasks;
        this.writer = writer;
        isWanted = publishes;
    }

    void noteChange(long key, FeatureRow row) throws IOException {
        if (isWanted) {
            changed.put(key, row);
            if (changed.size() >= MOST_CHANGES) {
                addChanges();
            }
        }
    }

    private void addChanges() throws IOException {
        for (Long2ObjectMap.Entry<FeatureRow> row : changed.long2ObjectEntrySet()) {
            add(row.getLongKey(), row.getValue().encode());
        }
        changed.clear();
    }

    void beginSweep(boolean isLast) throws IOException {
        addChanges();
        flush();
        isWanted |= isLast;
        signs = BEGINS | (isLast ? LAST : 0);
        changesOfTotals = -1;
    }

    void add(long key, byte[] row) throws IOException {
        if (isWanted) {
            out.writeLong(key);
            out.writeInt(row.length);
            out.write(row);
            if (out.length() >= BLOCK_BYTES) {
                flush();
            }
        }
    }

    /** Sends all that has changed. The rows have every event before the given time. */
    void send(Totals totals, long until, boolean sweepHasEnded) throws IOException {
        addChanges();
        if (subtask == 0 && totals.changes() != changesOfTotals) {
            add(FeaturePlan.TOTALS, totals.encodeRow());
            changesOfTotals = totals.changes();
        }
        time = until;
        signs |= sweepHasEnded ? ENDS : 0;
        flush();
    }

    private void flush() throws IOException {
        if (isWanted) {
            out.writeByte(signs);
            out.writeInt(subtasks);
            out.writeLong(time);
            writer.accept(new Block(subtask, out.getCopyOfBuffer()));
        }
        out.clear();
        signs &= LAST;
    }
}
