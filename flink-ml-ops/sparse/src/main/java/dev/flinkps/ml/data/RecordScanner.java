package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.LineScanner;
import dev.flinkps.ml.internal.text.TextFile;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Moves through the records of one file, past its title, header and empty lines. */
final class RecordScanner implements Closeable {
    interface Opener {
        TextFile open(long offset) throws IOException;
    }

    final TextFile text;
    final LineScanner lines;
    private final String name;
    private final FileLayout layout;

    RecordScanner(String name, RecordFormat format, Opener opener, long offset, long linesBefore) throws IOException {
        this.name = name;
        layout = FileLayout.of(name, format, opener);
        text = opener.open(offset);
        lines = new LineScanner(text, offset, linesBefore);
    }

    boolean next() throws IOException {
        while (lines.nextLine()) {
            if (lines.lines() > layout.headLines()
                    && (lines.isTooLong() || !layout.parser().isEmpty(lines.buffer(), lines.start(), lines.end()))) {
                return true;
            }
        }
        return false;
    }

    /** Null for a header that is repeated. */
    @Nullable
    SparseExample parse() throws BadLine {
        lines.checkLength();
        return layout.parser().parse(lines.buffer(), lines.start(), lines.end());
    }

    /** The file and the line. */
    String place() {
        return name + ":" + lines.lines();
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
