package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.util.Arrays;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Moves through the records of a text file, past its title, header and empty lines. */
public final class TextRecords implements Records {
    private static final long TO_THE_END = Long.MAX_VALUE;

    /**
     * A part is the records that start in a block of bytes. A quoted line break could make a line look like the start of a
     * record. So each part must end exactly where the next was taken to start, and reading fails otherwise.
     */
    public static final class File implements RecordFile {
        static final int BLOCK_BYTES = 4 << 20;
        private static final int MOST_LINES_ASKED = 10_000;

        private final Stored stored;
        private final FileLayout layout;

        public File(Stored stored, Format format) throws IOException {
            this.stored = stored;
            layout = FileLayout.of(stored, format);
        }

        public RecordParser parser() {
            return layout.parser();
        }

        @Override
        public Records open(long offset, long lines) throws IOException {
            return new TextRecords(this, offset, lines, TO_THE_END, true);
        }

        @Override
        public int parts() throws IOException {
            try (TextFile text = stored.text(0)) {
                return text.isSeekable() && layout.parser().suitsParts()
                        ? (int) Math.max(1, stored.bytes() / BLOCK_BYTES)
                        : 1;
            }
        }

        @Override
        public Records openPart(int part, long offset) throws IOException {
            long start = offset > 0 || part == 0 ? offset : startOf(part);
            long end = part + 1 < stored.bytes() / BLOCK_BYTES ? startOf(part + 1) : TO_THE_END;
            return new TextRecords(this, start, 0, end, start == 0);
        }

        private long startOf(int part) throws IOException {
            long from = (long) part * BLOCK_BYTES;
            try (TextFile text = stored.text(from)) {
                LineScanner lines = new LineScanner(text, from, 0);
                lines.nextLine();
                long start = lines.offset();
                while (lines.nextLine()
                        && lines.lines() < MOST_LINES_ASKED
                        && (lines.isTooLong()
                                || !layout.parser().isWhole(lines.buffer(), lines.start(), lines.end()))) {
                    start = lines.offset();
                }
                return start;
            }
        }
    }

    private final File file;
    private final RecordParser parser;
    private final OptionalInt separator;
    private final TextFile text;
    private final LineScanner lines;
    private final long end;
    private final boolean knowsLines;
    private final long headLines;
    private long recordStart;

    private TextRecords(File file, long offset, long linesBefore, long end, boolean knowsLines) throws IOException {
        this.file = file;
        this.end = end;
        this.knowsLines = knowsLines;
        parser = file.layout.parser();
        separator = parser.quoteSeparator();
        headLines = knowsLines ? file.layout.headLines() : 0;
        text = file.stored.text(offset);
        lines = new LineScanner(text, offset, linesBefore);
        if (file.layout.resolved().is(FormatKind.VW)) {
            lines.keepBytes();
        }
    }

    @Override
    public boolean next() throws IOException {
        while (lines.offset() < end) {
            recordStart = lines.offset();
            // A title may have any quotes.
            boolean byLine = separator.isEmpty() || lines.lines() < headLines;
            if (!(byLine ? lines.nextLine() : lines.nextRecord((char) separator.getAsInt()))) {
                return false;
            }
            if (lines.offset() > end) {
                throw new BadInputException(
                        file.stored.name() + ":" + number()
                                + ": the record has quoted line breaks, and the file cannot be divided there. Leave out `splitByBytes()`.");
            }
            if (lines.lines() > headLines
                    && (lines.isTooLong() || !parser.isEmpty(lines.buffer(), lines.start(), lines.end()))) {
                return true;
            }
        }
        return false;
    }

    @Override
    public @Nullable ParsedRecord parse() throws BadLine {
        lines.checkLength();
        return parser.parse(lines.buffer(), lines.start(), lines.end());
    }

    @Override
    public @Nullable TableRow cells() throws BadLine {
        lines.checkLength();
        return parser.cells(lines.buffer(), lines.start(), lines.end());
    }

    @Override
    public @Nullable String leftOutAs() {
        return parser.leftOutAs();
    }

    @Override
    public Detached detach() throws BadLine {
        lines.checkLength();
        byte[] record = Arrays.copyOfRange(lines.buffer(), lines.start(), lines.end());
        return other -> other.get().parse(record, 0, record.length);
    }

    @Override
    public String excerpt() {
        return BadLine.excerptOf(lines.buffer(), lines.start(), lines.end());
    }

    /** In a part of a file the lines before it must be counted, so this is for errors. */
    @Override
    public long number() throws IOException {
        if (knowsLines) {
            return lines.firstLine();
        }
        try (TextFile whole = file.stored.text(0)) {
            LineScanner counter = new LineScanner(whole, 0, 0);
            boolean more = true;
            while (more && counter.offset() <= recordStart) {
                more = counter.nextLine();
            }
            return counter.lines();
        }
    }

    @Override
    public long offset() {
        return lines.offset();
    }

    @Override
    public long lines() {
        return lines.lines();
    }

    @Override
    public long storedBytesRead() {
        return Math.min(end, text.storedBytesRead());
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
