package dev.flinkps.ml.internal.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.Cells;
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
    private Search lineFeeds = new Search("", '\n');
    private Search returns = lineFeeds;
    private Search quotes = lineFeeds;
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
        if (!tooLong && quotes.from(start) < end && Quotes.of(buffer, start, end, separator) == Quotes.State.OPEN) {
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
            state = quotes.from(start + before) < end ? Quotes.of(buffer, start, end, separator) : state;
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
        return Math.min(lineFeeds.from(from), returns.from(from));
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
        String searched = new String(buffer, 0, filled, ISO_8859_1);
        lineFeeds = new Search(searched, '\n');
        returns = new Search(searched, '\r');
        quotes = new Search(searched, '"');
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

    /** Finds one byte in the buffer, which it has as a string, since only that has a search with the CPU's vector instructions. */
    private static final class Search {
        private final String bytes;
        private final char wanted;

        /** There is none from the first of these up to the second. */
        private int clearFrom;

        private int found = -1;

        Search(String bytes, char wanted) {
            this.bytes = bytes;
            this.wanted = wanted;
        }

        /** The first place from this one on that has the byte, or else the end. */
        int from(int place) {
            if (place > found || place < clearFrom) {
                clearFrom = place;
                int at = bytes.indexOf(wanted, place);
                found = at < 0 ? bytes.length() : at;
            }
            return found;
        }
    }
}
