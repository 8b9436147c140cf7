package dev.flinkps.ml.internal.roll;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.Lookups;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The features of the records in some files. Each process computes them once, when they are first read. */
public final class FileFeatures implements Serializable {
    private static final long serialVersionUID = 1L;

    /** By their tokens, so that the workers of a process share them. The files go when nobody holds them any more. */
    private static final Map<UUID, WeakReference<Rolled>> COMPUTED = new ConcurrentHashMap<>();

    private final UUID token = UUID.randomUUID();
    private final EventLog own;
    private final @Nullable EventLog earlier;
    private final @Nullable String seed;
    private final boolean keepsRows;
    private transient @Nullable Rolled rolled;

    /**
     * @param earlier further events, which its records see if they were before them
     * @param seed the folder of a table of features to go on from
     * @param keepsRows whether the rows at the end are wanted
     */
    public FileFeatures(EventLog own, @Nullable EventLog earlier, @Nullable String seed, boolean keepsRows) {
        this.own = own;
        this.earlier = earlier;
        this.seed = seed;
        this.keepsRows = keepsRows;
    }

    public @Nullable String seed() {
        return seed;
    }

    public Rolled rolled() throws IOException {
        synchronized (COMPUTED) {
            COMPUTED.values().removeIf(held -> held.refersTo(null));
            WeakReference<Rolled> shared = COMPUTED.get(token);
            Rolled known = rolled != null || shared == null ? rolled : shared.get();
            if (known == null) {
                try (Roll roll = new Roll(own, earlier, seed == null ? null : Lookups.open(seed))) {
                    known = roll.run(keepsRows);
                }
                COMPUTED.put(token, new WeakReference<>(known));
            }
            rolled = known;
            return known;
        }
    }

    /** Hears the cells of a record, with those of its features. */
    public interface RowVisitor {
        void visit(TableRow row) throws IOException;
    }

    /** Visits every record that is not bad, and also those that repeat another. */
    public void forEachRow(RowVisitor visitor) throws IOException {
        for (int file = 0; file < own.files().count(); file++) {
            try (Records records = file(file, own.format(), true).open(0, 0)) {
                while (records.next()) {
                    try {
                        ParsedRecord record = records.parse();
                        if (record != null) {
                            visitor.visit(requireNonNull(record.row));
                        }
                    } catch (BadLine e) {
                        // Computing the features has refused it, unless bad lines are skipped.
                    }
                }
            }
        }
    }

    /** One of its files, whose records have their features. A repeat is left out as a header is, unless it is wanted. */
    public RecordFile file(int number, Format format, boolean withRepeats) {
        return new RecordFile() {
            @Override
            public Records open(long offset, long lines) throws IOException {
                return new WithFeatures(
                        own.files().stored(number), format, rolled().cursorIn(number), offset, lines, withRepeats);
            }

            @Override
            public int parts() {
                return 1;
            }

            @Override
            public Records openPart(int part, long offset) {
                throw new UnsupportedOperationException("A file with features is read from its start.");
            }
        };
    }

    private static final class WithFeatures implements Records {
        private final Records records;
        private final Rolled.Cursor cursor;
        private final boolean withRepeats;
        private boolean hasFeatures;

        WithFeatures(
                RecordFile.Stored file,
                Format format,
                Rolled.Cursor cursor,
                long offset,
                long lines,
                boolean withRepeats)
                throws IOException {
            this.cursor = cursor;
            this.withRepeats = withRepeats;
            records = RecordFile.of(file, format.withFeaturesFrom(() -> row -> cursor.cells))
                    .open(offset, lines);
        }

        @Override
        public boolean next() throws IOException {
            boolean more = records.next();
            hasFeatures = more && cursor.moveTo(records.offset());
            return more;
        }

        @Override
        public @Nullable ParsedRecord parse() throws BadLine {
            ParsedRecord record = records.parse();
            if (record != null && !hasFeatures) {
                throw new BadLine("the record lacks what the features need");
            }
            return hasFeatures && cursor.isRepeat && !withRepeats ? null : record;
        }

        @Override
        public Detached detach() throws BadLine {
            ParsedRecord record = parse();
            ParsedRecord kept = record == null ? null : record.copy();
            return unused -> kept;
        }

        @Override
        public @Nullable TableRow cells() throws BadLine {
            return records.cells();
        }

        @Override
        public String excerpt() {
            return records.excerpt();
        }

        @Override
        public long number() throws IOException {
            return records.number();
        }

        @Override
        public long offset() {
            return records.offset();
        }

        @Override
        public long lines() {
            return records.lines();
        }

        @Override
        public long storedBytesRead() {
            return records.storedBytesRead();
        }

        @Override
        public void close() throws IOException {
            records.close();
        }
    }
}
