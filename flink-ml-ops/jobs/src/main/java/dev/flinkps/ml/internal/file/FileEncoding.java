package dev.flinkps.ml.internal.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.EightBytes;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** A file is UTF-8 or, as spreadsheets save it, Windows-1252. They agree on ASCII, so the first line beyond that settles it for the file. */
final class FileEncoding {
    private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");

    private @Nullable Charset charset;
    private boolean allAscii = true;

    /** Hears each block that is read, which is much faster than a look at each line. */
    void see(byte[] block, int from, int to) {
        allAscii = allAscii && isAscii(block, from, to);
    }

    /** Leaves all bytes as they are. */
    void keepBytes() {
        charset = UTF_8;
    }

    /** The line as UTF-8, or null if it is that already. */
    byte @Nullable [] recoded(byte[] line, int from, int to) {
        if (allAscii || UTF_8.equals(charset) || isAscii(line, from, to)) {
            return null;
        }
        if (charset == null) {
            charset = Cells.isUtf8(line, from, to) ? UTF_8 : WINDOWS_1252;
        }
        return new String(line, from, to - from, charset).getBytes(UTF_8);
    }

    private static boolean isAscii(byte[] bytes, int from, int to) {
        long bits = 0;
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            bits |= EightBytes.at(bytes, at);
        }
        for (; at < to; at++) {
            bits |= bytes[at];
        }
        return (bits & EightBytes.HIGH_BITS) == 0;
    }
}
