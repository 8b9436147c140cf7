package dev.flinkps.internal.model;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.store.RowVisitor;
import dev.flinkps.internal.tables.TableShape;
import it.unimi.dsi.fastutil.longs.LongHeapSemiIndirectPriorityQueue;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * Streams the rows of one part file in key order, after checking the whole file against the manifest. It holds no file open, since
 * a table may have more parts than an object store's client has connections.
 */
public final class PartReader {
    /** For all tensors that are read side by side. */
    private static final int BUFFER_BYTES = 32 << 20;

    private static final int SMALLEST_BUFFER = 1 << 14;
    private static final int LARGEST_BUFFER = 1 << 22;

    /** One tensor of the file. */
    private static final class Column {
        private final Folder folder;
        private final String file;
        private final ByteBuffer buffer;
        private long offset;

        Column(Folder folder, String file, long offset, int bufferBytes) {
            this.folder = folder;
            this.file = file;
            this.offset = offset;
            buffer = ByteBuffer.allocate(bufferBytes)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .limit(0);
        }

        /** A buffer with at least one more number. Its size is a multiple of theirs, so none is ever split. */
        ByteBuffer next() throws IOException {
            if (!buffer.hasRemaining()) {
                buffer.clear().limit(folder.read(file, offset, buffer.array()));
                offset += buffer.limit();
            }
            return buffer;
        }
    }

    private final List<Column> columns = new ArrayList<>();
    private final int width;
    private final float[] cells;
    private int rowsLeft;
    private long key;

    /** Reads each row's values, and if asked its slots after them. */
    public PartReader(Folder folder, TableShape shape, Manifest.Part part, boolean withSlots) throws IOException {
        this(folder, part, withSlots, verified(folder, shape, part), 1);
    }

    private PartReader(Folder folder, Manifest.Part part, boolean withSlots, PartLayout layout, int openParts) {
        width = layout.shape().width();
        cells = new float[withSlots ? layout.shape().stride() : width];
        rowsLeft = part.rows();
        int share = Math.max(SMALLEST_BUFFER, Math.min(LARGEST_BUFFER, BUFFER_BYTES / 2 / openParts)) & -Long.BYTES;
        long[] offsets = {layout.keysOffset(), layout.valuesOffset(), layout.slotsOffset(), layout.size()};
        for (int i = 0; i < (withSlots ? 3 : 2); i++) {
            columns.add(new Column(
                    folder, part.file(), offsets[i], (int) Math.min(share, offsets[i + 1] - offsets[i])));
        }
    }

    private static PartLayout verified(Folder folder, TableShape shape, Manifest.Part part) throws IOException {
        PartLayout layout = new PartLayout(shape, part.rows());
        String where = folder.location() + "/" + part.file();
        if (!folder.exists(part.file())) {
            throw new BadInputException(where + " is missing from the model.");
        }
        MessageDigest digest = ModelDigest.sha256();
        byte[] header = layout.header();
        try (InputStream in = new DigestInputStream(folder.open(part.file()), digest)) {
            boolean sameHeader = Arrays.equals(in.readNBytes(header.length), header);
            long size = header.length + in.transferTo(OutputStream.nullOutputStream());
            if (!HexFormat.of().formatHex(digest.digest()).equals(part.sha256())) {
                throw new BadInputException(where + " is damaged: its checksum is not the one in the manifest.");
            }
            if (!sameHeader || size != layout.size()) {
                throw new BadInputException(where + " does not have the shape that the manifest states.");
            }
        }
        return layout;
    }

    /** Checksums take a core each, and longer than all else that reading does. */
    static void verifyAll(Folder folder, Manifest.Table table) throws IOException {
        List<Exception> failures = table.parts().parallelStream()
                .<Exception>mapMulti((part, failed) -> {
                    try {
                        verified(folder, table.shape(), part);
                    } catch (IOException | BadInputException e) {
                        failed.accept(e);
                    }
                })
                .toList();
        for (Exception failure : failures) {
            if (failure instanceof IOException unreadable) {
                throw unreadable;
            }
            throw (BadInputException) failure;
        }
    }

    /** Moves to the next row, if there is one. */
    public boolean advance() throws IOException {
        if (rowsLeft == 0) {
            return false;
        }
        rowsLeft--;
        key = columns.get(0).next().getLong();
        for (int cell = 0; cell < cells.length; cell++) {
            cells[cell] = columns.get(cell < width ? 1 : 2).next().getFloat();
        }
        return true;
    }

    public long key() {
        return key;
    }

    public float[] cells() {
        return cells;
    }

    /** Visits the values of a table's rows in key order, by merging its parts. */
    public static void forEachInKeyOrder(Folder folder, Manifest.Table table, RowVisitor visitor) throws IOException {
        verifyAll(folder, table);
        List<PartReader> readers = new ArrayList<>();
        long[] keys = new long[table.parts().size()];
        LongHeapSemiIndirectPriorityQueue queue = new LongHeapSemiIndirectPriorityQueue(keys);
        for (Manifest.Part part : table.parts()) {
            PartLayout layout = new PartLayout(table.shape(), part.rows());
            PartReader reader =
                    new PartReader(folder, part, false, layout, table.parts().size());
            if (reader.advance()) {
                keys[readers.size()] = reader.key;
                queue.enqueue(readers.size());
                readers.add(reader);
            }
        }
        while (!queue.isEmpty()) {
            PartReader reader = readers.get(queue.first());
            visitor.visit(reader.key, reader.cells);
            if (reader.advance()) {
                keys[queue.first()] = reader.key;
                queue.changed();
            } else {
                queue.dequeue();
            }
        }
    }
}
