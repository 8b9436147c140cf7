package dev.flinkps.ml.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** The text of a file as UTF-8, whether it is stored plain, as gzip or as UTF-16. The content decides, not the name. */
public final class TextFile implements Closeable {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final Map<String, String> OTHER_FORMATS =
            Map.of("425a68", "bzip2", "fd377a58", "xz", "28b52ffd", "zstd", "504b0304", "zip", "50415231", "Parquet");

    private final String name;
    private final FSDataInputStream stored;
    private final InputStream text;
    private boolean gzip;
    private long storedBytesRead;

    /** Takes over the stream, and moves to an offset in the text. */
    public TextFile(String name, FSDataInputStream stored, long offset) throws IOException {
        this.name = name;
        this.stored = stored;
        try {
            text = decode(offset);
            storedBytesRead = stored.getPos();
        } catch (IOException e) {
            stored.close();
            throw explained(e);
        } catch (RuntimeException e) {
            stored.close();
            throw e;
        }
    }

    private InputStream decode(long offset) throws IOException {
        String magic = HexFormat.of().formatHex(stored.readNBytes(4));
        stored.seek(0);
        OTHER_FORMATS.forEach((prefix, format) -> {
            if (magic.startsWith(prefix)) {
                throw new BadInputException(name + " is a " + format + " file. Convert it to plain text or gzip.");
            }
        });
        // Not the JDK's gzip, which silently stops at a later member whose header is damaged.
        gzip = magic.startsWith("1f8b");
        PushbackInputStream bytes = new PushbackInputStream(
                gzip ? new GzipCompressorInputStream(new BufferedInputStream(stored, BUFFER_BYTES), true) : stored, 2);
        byte[] head = bytes.readNBytes(2);
        bytes.unread(head);
        Charset wide = wideCharset(head);
        if (wide == null && !gzip) {
            stored.seek(offset);
            return stored;
        }
        InputStream decoded = wide == null
                ? bytes
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(bytes, wide))
                        .setCharset(UTF_8)
                        .get();
        decoded.skipNBytes(offset);
        return decoded;
    }

    /** UTF-16 shows by its byte order mark, or by the zero half of a first ASCII character. */
    private static @Nullable Charset wideCharset(byte[] head) {
        if (head.length < 2) {
            return null;
        }
        if ((head[0] == (byte) 0xff && head[1] == (byte) 0xfe) || (head[0] > 0 && head[1] == 0)) {
            return StandardCharsets.UTF_16LE;
        }
        return (head[0] == (byte) 0xfe && head[1] == (byte) 0xff) || (head[0] == 0 && head[1] > 0)
                ? StandardCharsets.UTF_16BE
                : null;
    }

    /** Fills as much of the range as the text allows, and returns how much. */
    public int read(byte[] into, int offset, int length) throws IOException {
        try {
            int count = text.readNBytes(into, offset, length);
            storedBytesRead = stored.getPos();
            return count;
        } catch (IOException e) {
            throw explained(e);
        }
    }

    /** Throws for damage that no retry can mend, and returns any other failure. */
    private IOException explained(IOException failure) {
        // The decompressor has no exception type of its own, so its failures are told from the file's by their origin.
        boolean fromDecompressor = Arrays.stream(failure.getStackTrace())
                .limit(1)
                .anyMatch(frame -> frame.getClassName().startsWith("org.apache.commons.compress"));
        if (gzip && (fromDecompressor || failure instanceof EOFException)) {
            throw new BadInputException(name + " is a damaged or truncated gzip file.", failure);
        }
        return failure;
    }

    public long storedBytesRead() {
        return storedBytesRead;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
