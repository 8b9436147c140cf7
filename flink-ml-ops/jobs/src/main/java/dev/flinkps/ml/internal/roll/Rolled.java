package dev.flinkps.ml.internal.roll;

import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.events.FeatureRow;
import dev.flinkps.publish.LookupWriter;
import java.io.DataInput;
import java.io.IOException;

/** What a {@link Roll} has computed, in temporary files: the features of each record, and the rows at the end. */
public final class Rolled {
    private static final long END = Long.MAX_VALUE;

    private final FeaturePlan plan;
    private final TemporaryFile values = new TemporaryFile();
    private final TemporaryFile rows = new TemporaryFile();
    private final long[] starts;
    private long keys;
    private long repeats;
    private long time;
    long firstStep = Long.MAX_VALUE;
    boolean isBeforeSeed;

    Rolled(FeaturePlan plan, int files) throws IOException {
        this.plan = plan;
        starts = new long[files];
    }

    void keep(long key, FeatureRow row) throws IOException {
        byte[] bytes = row.encode();
        rows.out.writeLong(key);
        rows.out.writeInt(bytes.length);
        rows.out.write(bytes);
        keys++;
    }

    void startFile(int file) throws IOException {
        starts[file] = values.flush();
    }

    /** A record is known by the offset at which it ends. */
    void add(long offset, boolean isRepeat, String[] cells) throws IOException {
        values.out.writeLong(offset);
        values.out.writeBoolean(isRepeat);
        CellsCodec.write(plan, cells, values.out);
        repeats += isRepeat ? 1 : 0;
    }

    void endFile() throws IOException {
        values.out.writeLong(END);
    }

    Rolled finish(long until) throws IOException {
        values.flush();
        rows.flush();
        time = until;
        return this;
    }

    /** Whether records are older than the table that it went on from. Those whose keys had later events there have no features. */
    public boolean isBeforeSeed() {
        return isBeforeSeed;
    }

    public long repeats() {
        return repeats;
    }

    public void writeRowsTo(LookupWriter table) throws IOException {
        table.advanceTo(time);
        DataInput in = rows.from(0);
        for (long left = keys; left > 0; left--) {
            long key = in.readLong();
            byte[] row = new byte[in.readInt()];
            in.readFully(row);
            table.put(key, row);
        }
        table.complete();
    }

    Cursor cursorIn(int file) throws IOException {
        return new Cursor(values.from(starts[file]));
    }

    /** Moves forward through the features of one file's records. */
    final class Cursor {
        private final DataInput in;
        private long next;
        String[] cells = FeatureRow.noCells(plan);
        boolean isRepeat;

        private Cursor(DataInput in) throws IOException {
            this.in = in;
            next = in.readLong();
        }

        /** False for a record that has none, since it is bad or a header. */
        boolean moveTo(long offset) throws IOException {
            boolean found = false;
            for (; next <= offset; next = in.readLong()) {
                found = next == offset;
                cells = FeatureRow.noCells(plan);
                isRepeat = in.readBoolean();
                CellsCodec.read(plan, in, cells);
            }
            return found;
        }
    }
}
