package dev.flinkps.ml.internal.parquet;

import dev.flinkps.ml.internal.table.KeptCells;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.column.values.ValuesReader;
import org.jspecify.annotations.Nullable;

/** A column's dictionary, with each entry spelled once. Id 0 is the entry {@code first} of the kept cells. */
record KeptDictionary(int first, int size) {
    /** For all dictionaries of a row group. Writers give up on a dictionary at about 1 MiB. */
    private static final long MAX_BYTES =
            Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 16);

    /** Null if there is no room, or if an entry cannot be spelled, which must fail only the rows that have it. */
    static @Nullable KeptDictionary of(Column column, ByteBuffer page, int size, KeptCells cells) throws IOException {
        if (cells.memoryBytes() + (long) Long.BYTES * size + page.remaining() > MAX_BYTES) {
            return null;
        }
        int first = cells.reserve(size);
        ValuesReader values = PageDecoder.plain(column.descriptor(), page, size);
        CellReader reader = new CellReader(column);
        for (int id = 0; id < size; id++) {
            if (!keepNext(reader, values, cells, first + id)) {
                cells.dropFrom(first);
                return null;
            }
        }
        return new KeptDictionary(first, size);
    }

    private static boolean keepNext(CellReader reader, ValuesReader values, KeptCells cells, int entry) {
        try {
            reader.read(values);
        } catch (BadLine e) {
            return false;
        }
        // A row that copies an entry would change its line breaks a second time.
        return cells.keep(entry, reader.bytes, reader.start, reader.length) && cells.memoryBytes() <= MAX_BYTES;
    }
}
