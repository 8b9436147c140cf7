package dev.flinkps.ml.internal.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ReaderInputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** The text of a file as UTF-8, whether it is stored plain, compressed or as UTF-16. The content decides, not the name. */
public final class TextFile implements Closeable {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int BZIP2_BLOCK_BYTES = 1 << 20;

    final String name;
    private final WatchedStream stored;
    /** The outermost stream so far. Closing it closes the others. */
    private InputStream text;

    private @Nullable Compression compression;
    private boolean seekable;
    private long storedBytesRead;

    /** Takes over the stream, and moves to an offset in the text. */
    public TextFile(String name, FSDataInputStream stored, long offset) throws IOException {
        this.name = name;
        this.stored = new WatchedStream(stored);
        text = this.stored;
        try {
            decode(offset);
            storedBytesRead = this.stored.position();
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(text);
            throwIfDamage(e);
            throw e;
        }
    }

    private void decode(long offset) throws IOException {
        byte[] head = stored.readNBytes(BinaryFormats.HEAD_BYTES);
        compression = Compression.of(head);
        if (compression != null) {
            stored.seek(0);
            text = compression.unpack(new BufferedInputStream(stored, BUFFER_BYTES));
            if (compression == Compression.BZIP2) {
                // A damaged block gives garbage until its end, and the first lines decide how the file is read.
                text = new BufferedInputStream(text, BZIP2_BLOCK_BYTES);
                text.mark(BZIP2_BLOCK_BYTES);
                text.readNBytes(BZIP2_BLOCK_BYTES);
                text.reset();
            }
            head = text.readNBytes(BinaryFormats.HEAD_BYTES);
        }
        requireText(head);
        Charset wide = wideCharset(head);
        seekable = wide == null && compression == null;
        if (seekable) {
            stored.seek(offset);
            return;
        }
        PushbackInputStream bytes = new PushbackInputStream(text, BinaryFormats.HEAD_BYTES);
        bytes.unread(head);
        text = wide == null
                ? bytes
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(bytes, wide))
                        .setCharset(UTF_8)
                        .get();
        text.skipNBytes(offset);
    }

    private void requireText(byte[] head) {
        if (Compression.of(head) != null) {
            throw new BadInputException(name + " is compressed twice. Unpack it once.");
        }
        Optional<String> format = BinaryFormats.of(head);
        if (format.isPresent()) {
            throw new BadInputException(name + " is " + format.get() + " file"
                    + (compression == null
                            ? ". Convert it to text, plain or as gzip, bzip2, xz or zstd."
                            : " inside " + compression + ". Unpack it."));
        }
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

    /** Whether offsets in the text are offsets in the stored file, so that moving to one reads nothing before it. */
    public boolean isSeekable() {
        return seekable;
    }

    /** Fills as much of the range as the text allows, and returns how much. */
    public int read(byte[] into, int offset, int length) throws IOException {
        try {
            int count = text.readNBytes(into, offset, length);
            storedBytesRead = stored.position();
            return count;
        } catch (IOException | RuntimeException e) {
            throwIfDamage(e);
            throw e;
        }
    }

    /** Tells damage, which no retry can mend, from a failure of the file system. */
    private void throwIfDamage(Exception failure) throws IOException {
        stored.rethrowFailure();
        if (compression == null || failure instanceof BadInputException) {
            return;
        }
        throw new BadInputException(
                compression.lacksMemory(failure)
                        ? name + " needs more than the limit of " + Compression.MAX_WINDOW_MIB
                                + " MiB to unpack. Compress it with a smaller window, as any level of " + compression
                                + " has."
                        : name + " is a damaged or truncated " + compression + " file.",
                failure);
    }

    public long storedBytesRead() {
        return storedBytesRead;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
