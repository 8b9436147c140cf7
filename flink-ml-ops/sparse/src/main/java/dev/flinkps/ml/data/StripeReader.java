package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Scans every line of a file, and parses those of its own stripe. */
final class StripeReader implements Dataset.Reader<SparseExample> {
    private final StripePosition start;
    private final double fractionPerByte;
    private final boolean skipBadLines;
    private final boolean heldOut;
    private final MetricRecorder metrics;
    private final RecordScanner records;
    private int toSkip;
    private long reportedBytes;

    StripeReader(
            InputFiles files,
            StripePosition start,
            RecordFormat format,
            boolean skipBadLines,
            boolean heldOut,
            MetricRecorder metrics)
            throws IOException {
        this.heldOut = heldOut;
        this.start = start;

        this.skipBadLines = skipBadLines;
        this.metrics = metrics;

        fractionPerByte = 1.0 / files.totalBytes() / start.stripes();
        records = new RecordScanner(
                files.name(start.file()),
                format,
                offset -> files.open(start.file(), offset),
                start.offset(),
                start.lines());
        toSkip = start.toSkip();
        reportedBytes = start.offset() == 0 ? 0 : records.text.storedBytesRead();
    }

    @Override
    public @Nullable SparseExample next() throws IOException {
        while (records.next()) {
            if (toSkip-- > 0) {
                continue;
            }
            toSkip = start.stripes() - 1;
            reportProgress();
            try {
                SparseExample example = records.parse();
                if (example != null) {
                    return heldOut ? example.asHeldOut() : example;
                }
            } catch (BadLine e) {
                if (!skipBadLines) {
                    throw new BadInputException(
                            records.place() + ": " + e.getMessage()
                                    + ". Pass --on-bad-line skip to count and skip such lines.",
                            e);
                }
                metrics.record(ExampleFiles.BAD_LINES, 1, 1);
            }
        }
        reportProgress();
        return null;
    }

    private void reportProgress() {
        long bytes = records.text.storedBytesRead();
        if (bytes > reportedBytes) {
            metrics.record(Dataset.FRACTION_READ, (bytes - reportedBytes) * fractionPerByte, 0);
            reportedBytes = bytes;
        }
    }

    @Override
    public byte[] position() {
        return new StripePosition(start.file(), start.stripes(), toSkip, records.lines.offset(), records.lines.lines())
                .encode();
    }

    @Override
    public void close() throws IOException {
        records.close();
    }
}
