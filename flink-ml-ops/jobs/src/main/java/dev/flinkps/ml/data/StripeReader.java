package dev.flinkps.ml.data;

import dev.flinkps.data.Dataset;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.LabelCheck;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.reader.ParquetRecords;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import dev.flinkps.ml.internal.reader.StripePosition;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads one stripe of a file: it scans every record and parses its own, or in a file that is divided, reads only its own parts. */
final class StripeReader implements Dataset.Reader<SparseExample> {
    /** With fewer, some workers would have much more to read than others. */
    private static final int PARTS_PER_STRIPE = 2;

    private final StripePosition start;
    private final Reading reading;
    private final MetricRecorder metrics;
    private final RecordFile.Stored stored;
    private final RecordFile file;
    private final LabelCheck labels;
    private final double fractionPerByte;
    /** 0 if the file is not divided into parts. */
    private final int parts;
    /** Whether the records pass over the ranges of other stripes by themselves. */
    private final boolean inRanges;

    private Records records;
    private int part;
    private int toSkip;
    private long count;
    private long reportedBytes;

    StripeReader(
            InputFiles files,
            RecordFile.Numbered opener,
            StripePosition start,
            Format format,
            Reading reading,
            MetricRecorder metrics)
            throws IOException {
        this.start = start;
        this.reading = reading;
        this.metrics = metrics;
        stored = files.stored(start.file());
        Format own = format.withLabels(format.labels());

        labels = own.labelCheck();
        file = opener.at(start.file(), own);
        boolean divides = stored.bytes() >= reading.dividesFrom() && start.stripes() > 1;
        inRanges = divides && start.byRanges() && file instanceof ParquetRecords.File;
        int possible = divides && !inRanges ? file.parts() : 0;
        parts = possible >= PARTS_PER_STRIPE * start.stripes() ? possible : 0;
        fractionPerByte = 1.0 / files.totalBytes() / (parts > 0 ? 1 : start.stripes());
        part = isDivided() ? start.toSkip() : 0;
        toSkip = isDivided() ? 0 : start.toSkip();
        count = start.records();
        records = inRanges
                ? ((ParquetRecords.File) file).openRanges(part, start.stripes(), start.offset())
                : parts > 0 ? file.openPart(part, start.offset()) : file.open(start.offset(), start.lines());
        reportedBytes = records.offset() == 0 ? 0 : records.storedBytesRead();
    }

    private boolean isDivided() {
        return inRanges || parts > 0;
    }

    @Override
    public @Nullable SparseExample next() throws IOException {
        while (nextRecord()) {
            count++;
            if (toSkip-- > 0) {
                continue;
            }
            toSkip = isDivided() ? 0 : start.stripes() - 1;
            reportProgress();
            SparseExample example =
                    reading.takes(start.file(), isDivided() ? records.offset() : count) ? parse() : null;
            if (example != null) {
                labels.recordNews(metrics);
                // Only a large file may be divided, and then its records have no numbers.
                if (reading.keeps(
                        example, start.file(), stored.bytes() >= reading.dividesFrom() ? records.offset() : count)) {
                    return reading.heldOut() ? example.asHeldOut() : example;
                }
            }
        }
        return null;
    }

    private boolean nextRecord() throws IOException {
        while (!records.next()) {
            reportProgress();
            if (part + start.stripes() >= parts) {
                return false;
            }
            part += start.stripes();
            records.close();
            records = file.openPart(part, 0);
            reportedBytes = records.storedBytesRead();
        }
        return true;
    }

    private @Nullable SparseExample parse() throws IOException {
        try {
            ParsedRecord record = records.parse();
            String count = record == null ? records.leftOutAs() : null;
            if (count != null) {
                metrics.record(count, 1, 1);
            }
            return record == null ? null : SparseExample.of(record);
        } catch (BadLine e) {
            if (!reading.skipsBadLines()) {
                throw stored.failure(records.number(), e);
            }
            metrics.record(ExampleFiles.BAD_LINES, 1, 1);
            return null;
        }
    }

    private void reportProgress() {
        long bytes = records.storedBytesRead();
        if (bytes > reportedBytes) {
            metrics.record(Dataset.FRACTION_READ, (bytes - reportedBytes) * fractionPerByte, 0);
            reportedBytes = bytes;
        }
    }

    @Override
    public byte[] position() {
        return new StripePosition(
                        start.file(),
                        start.stripes(),
                        isDivided() ? part : toSkip,
                        records.offset(),
                        records.lines(),
                        count,
                        start.byRanges())
                .encode();
    }

    @Override
    public void close() throws IOException {
        records.close();
    }
}
