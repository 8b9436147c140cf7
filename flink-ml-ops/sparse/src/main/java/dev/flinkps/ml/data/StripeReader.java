package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.metric.MetricRecorder;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Scans every line of a file, and parses those of its own stripe. */
final class StripeReader implements Dataset.Reader<SparseExample> {
    private final StripePosition start;
    private final String name;
    private final double fractionPerByte;
    private final LibSvmParser parser;
    private final boolean skipBadLines;
    private final MetricRecorder metrics;
    private final TextFile text;
    private final LineScanner lines;
    private int toSkip;
    private long reportedBytes;

    StripeReader(
            InputFiles files, StripePosition start, LibSvmParser parser, boolean skipBadLines, MetricRecorder metrics)
            throws IOException {
        this.start = start;
        this.parser = parser;
        this.skipBadLines = skipBadLines;
        this.metrics = metrics;
        name = files.name(start.file());
        fractionPerByte = 1.0 / files.totalBytes() / start.stripes();
        text = files.open(start.file(), start.offset());
        lines = new LineScanner(text, start.offset(), start.lines());
        toSkip = start.toSkip();
        reportedBytes = start.offset() == 0 ? 0 : text.storedBytesRead();
    }

    @Override
    public @Nullable SparseExample next() throws IOException {
        while (lines.nextWithContent()) {
            if (toSkip-- > 0) {
                continue;
            }
            toSkip = start.stripes() - 1;
            reportProgress();
            try {
                lines.checkLength();
                return parser.parse(lines.buffer(), lines.start(), lines.end());
            } catch (BadLine e) {
                if (!skipBadLines) {
                    throw new BadInputException(
                            name + ":" + lines.lines() + ": " + e.getMessage()
                                    + ". Pass --on-bad-line skip to count and skip such lines.",
                            e);
                }
                metrics.record(LibSvm.BAD_LINES, 1, 1);
            }
        }
        reportProgress();
        return null;
    }

    private void reportProgress() {
        long bytes = text.storedBytesRead();
        if (bytes > reportedBytes) {
            metrics.record(Dataset.FRACTION_READ, (bytes - reportedBytes) * fractionPerByte, 0);
            reportedBytes = bytes;
        }
    }

    @Override
    public byte[] position() {
        return new StripePosition(start.file(), start.stripes(), toSkip, lines.offset(), lines.lines()).encode();
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
