package dev.flinkps.internal.model;

import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.internal.hash.KeyHash;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** A table of a saved model in mapped files, which takes no heap. It never changes, so threads may share it. */
public final class MappedTable {
    /** The rows of one part file, in key order. */
    private record Part(long lowestHash, long highestHash, LongBuffer keys, FloatBuffer values) {
        /** -1 if it does not have the key. */
        int rowOf(long key) {
            int low = 0;
            int high = keys.limit() - 1;
            while (low <= high) {
                int middle = (low + high) >>> 1;
                long found = keys.get(middle);
                if (found == key) {
                    return middle;
                }
                low = found < key ? middle + 1 : low;
                high = found < key ? high : middle - 1;
            }
            return -1;
        }
    }

    private final int width;
    private final List<Part> parts = new ArrayList<>();

    /** Verifies the files first. */
    public MappedTable(Folder folder, Manifest.Table table) throws IOException {
        width = table.width();
        PartReader.verifyAll(folder, table);
        for (Manifest.Part part : table.parts()) {
            PartLayout layout = new PartLayout(table.shape(), part.rows());
            ByteBuffer file = map(folder, part.file(), layout.slotsOffset());
            parts.add(new Part(
                    part.lowestHash(),
                    part.highestHash(),
                    between(file, layout.keysOffset(), layout.valuesOffset()).asLongBuffer(),
                    between(file, layout.valuesOffset(), layout.slotsOffset()).asFloatBuffer()));
        }
    }

    private static ByteBuffer between(ByteBuffer file, long from, long to) {
        return file.slice((int) from, (int) (to - from)).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A mapping outlives its file's name, so a model that is replaced stays readable, and a copy leaves nothing behind. */
    private static ByteBuffer map(Folder folder, String name, long bytes) throws IOException {
        if (folder instanceof LocalFolder local) {
            return map(local.root().resolve(name), bytes);
        }
        Path copy = Files.createTempFile("flink-ps-part-", "");
        try (InputStream in = folder.open(name)) {
            Files.copy(in, copy, StandardCopyOption.REPLACE_EXISTING);
            return map(copy, bytes);
        } finally {
            Files.delete(copy);
        }
    }

    private static ByteBuffer map(Path file, long bytes) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, bytes);
        }
    }

    /** Copies {@code count} values of a row from a column on, or zeros for a key that it lacks. Says whether it has the key. */
    public boolean read(long key, int column, int count, float[] into, int offset) {
        Objects.checkFromIndexSize(column, count, width);
        long hash = KeyHash.of(key);
        for (Part part : parts) {
            int row = hash >= part.lowestHash && hash <= part.highestHash ? part.rowOf(key) : -1;
            if (row >= 0) {
                part.values.get(row * width + column, into, offset, count);
                return true;
            }
        }
        Arrays.fill(into, offset, offset + count, 0);
        return false;
    }
}
