package dev.flinkps.ml.internal.parquet;

import dev.flinkps.ml.internal.table.KeptCells;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** Moves through values that each follow their length, and shows them where they are. */
final class PlainTexts extends ValuesReader {
    final byte[] bytes;

    /** The bounds of the value that was last passed. */
    int start;

    int length;

    private final ByteBuffer page;
    private int next;
    private @Nullable PlainTexts again;

    PlainTexts(ByteBuffer values) {
        page = values.slice().order(ByteOrder.LITTLE_ENDIAN);
        bytes = page.array();
    }

    @Override
    public void skip() {
        length = page.getInt(next);
        next += Integer.BYTES;
        Objects.checkFromIndexSize(next, length, page.limit());
        start = page.arrayOffset() + next;
        next += length;
    }

    /** Passes so many values, and gives the word of each. A value that is deferred has its place as its number. */
    void readWords(long[] words, int count) {
        for (int i = 0; i < count; i++) {
            int place = next;
            skip();
            long word = KeptCells.shortText(bytes, start, length);
            words[i] = word != 0 || length == 0 ? word : KeptCells.deferred(place);
        }
    }

    /** A reader of its own for the value at a place. */
    PlainTexts at(int place) {
        PlainTexts texts = again == null ? new PlainTexts(page) : again;
        again = texts;
        texts.next = place;
        return texts;
    }

    @Override
    public Binary readBytes() {
        skip();
        return Binary.fromConstantByteArray(bytes, start, length);
    }
}
