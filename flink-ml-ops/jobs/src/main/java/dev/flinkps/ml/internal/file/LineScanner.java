package dev.flinkps.ml.internal.file;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.EightBytes;
import dev.flinkps.ml.internal.text.Quotes;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds lines in place, in a buffer of bounded size. They end with LF, CRLF or CR. */
public final class LineScanner {
    private static final int MAX_SKIPPED_BYTES = 128 << 20;

    private static final int MAX_LINES_IN_RECORD = 10_000;

    private final TextFile text;
    private final FileEncoding encoding = new FileEncoding();

    /** The current record as UTF-8, where the file has other bytes. Offsets remain those of the file. */
    private byte @Nullable [] recoded;

    private byte[] buffer = new byte[1 << 16];
    private int filled;
    private boolean textEnded;
    /** The offset in the text of the buffer's first byte. */
    private long bufferOffset;

    private int start;
    private int end;
    private int next;
    private long lines;
    private long firstLine;
    private boolean tooLong;
    private long skippedBytes;

    public LineScanner(TextFile text, long offset, long lines) {
        this.text = text;
        this.lines = lines;
        bufferOffset = offset;
    }

    /** For a format whose keys are hashes of the bytes as they are stored. */
    public void keepBytes() {
        encoding.keepBytes();
    }

    /** Moves to the next line that is neither blank nor a comment, if there is one. */
    public boolean nextWithContent() throws IOException {
        while (findLine()) {
            start = Blanks.skip(buffer, start, end);
            if (tooLong || (start < end && buffer[start] != '#')) {
                return recode();
            }
        }
        return false;
    }

    public boolean nextLine() throws IOException {
        return findLine() && recode();
    }

    private boolean recode() {
        recoded = tooLong ? null : encoding.recoded(buffer, start, end);
        return true;
    }

    private boolean findLine() throws IOException {
        start = next;
        end = next;
        tooLong = false;
        moveToLineEnd();
        if (start == filled && !tooLong) {
            return false;
        }
        firstLine = ++lines;
        return true;
    }

    /** As {@link #nextLine}, but goes on past line breaks in quoted cells. A quote that is never closed takes only its own line. */
    public boolean nextRecord(char separator) throws IOException {
        if (!findLine()) {
            return false;
        }
        if (!tooLong
                && Quotes.anyIn(buffer, start, end)
                && Quotes.of(buffer, start, end, separator) == Quotes.State.OPEN) {
            joinQuotedLines(separator);
        }
        return recode();
    }

    private void joinQuotedLines(char separator) throws IOException {
        int firstLength = end - start;
        Quotes.State state = Quotes.State.OPEN;
        while (state == Quotes.State.OPEN && next < filled && lines - firstLine < MAX_LINES_IN_RECORD) {
            int before = next - start;
            end = next;
            moveToLineEnd();
            lines++;
            if (tooLong) {
                return;
            }
            state = Quotes.anyIn(buffer, start + before, end) ? Quotes.of(buffer, start, end, separator) : state;
        }
        if (state == Quotes.State.OPEN || state == Quotes.State.LOOSE) {
            end = start + firstLength;
            moveToLineEnd();
            lines = firstLine;
        }
    }

    private void moveToLineEnd() throws IOException {
        while (true) {
            end = findLineEnd(end);
            // Two bytes past the line end are needed: to tell CR from CRLF, and to know whether a line follows.
            if (end + 2 < filled || textEnded) {
                break;
            }
            refill();
        }
        boolean crlf = end + 1 < filled && buffer[end] == '\r' && buffer[end + 1] == '\n';
        next = Math.min(filled, end + (crlf ? 2 : 1));
        tooLong |= end - start > Cells.MAX_RECORD_BYTES;
    }

    private int findLineEnd(int from) {
        byte[] bytes = buffer;
        for (int at = from; at < filled; at++) {
            at = skipPrintable(bytes, at, filled - 4 * Long.BYTES);
            for (; at + Long.BYTES < filled; at += Long.BYTES) {
                long low = lowBytes(EightBytes.at(bytes, at));
                if (low != 0) {
                    at += Long.numberOfTrailingZeros(low) >>> 3;
                    break;
                }
            }
            if (bytes[at] == '\n' || bytes[at] == '\r') {
                return at;
            }
        }
        return filled;
    }

    private static int skipPrintable(byte[] bytes, int from, int limit) {
        int at = from;
        while (at < limit
                && (lowBytes(EightBytes.at(bytes, at))
                                | lowBytes(EightBytes.at(bytes, at + 8))
                                | lowBytes(EightBytes.at(bytes, at + 16))
                                | lowBytes(EightBytes.at(bytes, at + 24)))
                        == 0) {
            at += 4 * Long.BYTES;
        }
        return at;
    }

    /** Its lowest set bit is in the first byte that is below 14, as LF and CR are. */
    private static long lowBytes(long word) {
        return (word - 0x0e0e0e0e0e0e0e0eL) & ~word & 0x8080808080808080L;
    }

    private void refill() throws IOException {
        if (end - start > Cells.MAX_RECORD_BYTES) {
            skippedBytes = (tooLong ? skippedBytes : 0) + end - start;
            if (skippedBytes > MAX_SKIPPED_BYTES) {
                throw new BadInputException(text.name
                        + " has a line that is longer than the limit of 16 MiB, and at over 128 MiB too long to skip.");
            }
            // Only the end of this line is still of interest.
            tooLong = true;
            start = end;
        }
        int kept = filled - start;
        byte[] target = kept == buffer.length ? new byte[Math.min(2 * kept, Cells.MAX_RECORD_BYTES + 3)] : buffer;
        System.arraycopy(buffer, start, target, 0, kept);
        buffer = target;
        bufferOffset += start;
        end -= start;
        start = 0;
        filled = kept + text.read(buffer, kept, buffer.length - kept);
        textEnded = filled < buffer.length;
        encoding.see(buffer, kept, filled);
    }

    /** If so, the buffer does not hold the line. */
    public boolean isTooLong() {
        return tooLong;
    }

    public void checkLength() throws BadLine {
        if (tooLong) {
            throw new BadLine("the line is longer than the limit of " + (Cells.MAX_RECORD_BYTES >> 20) + " MiB");
        }
    }

    public String text() throws BadLine {
        checkLength();
        return Cells.decode(buffer(), start(), end());
    }

    public byte[] buffer() {
        return recoded == null ? buffer : recoded;
    }

    public int start() {
        return recoded == null ? start : 0;
    }

    public int end() {
        return recoded == null ? end : recoded.length;
    }

    /** The lines so far, the current one included. */
    public long lines() {
        return lines;
    }

    /** The line on which the current record starts. */
    public long firstLine() {
        return firstLine;
    }

    /** Where the line after the current one starts in the text. */
    public long offset() {
        return bufferOffset + next;
    }
}
