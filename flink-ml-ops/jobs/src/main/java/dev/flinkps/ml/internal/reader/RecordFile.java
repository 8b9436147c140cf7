package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.core.fs.FSDataInputStream;

/** One file in a format. One thread uses it at a time. */
public interface RecordFile {
    /** Gives the file with a number among some, as a format reads it. */
    interface Numbered {
        RecordFile at(int number, Format format) throws IOException;
    }

    interface Opener {
        FSDataInputStream open() throws IOException;
    }

    /** Its {@code partitions} are the columns in the names of its folders. */
    record Stored(String name, long bytes, Map<String, String> partitions, Opener opener) {
        TextFile text(long offset) throws IOException {
            return new TextFile(name, opener.open(), offset);
        }

        public BadInputException failure(long number, BadLine reason) {
            return new BadInputException(
                    name + ":" + number + ": " + reason.getMessage()
                            + ". Call `skippingBadLines()` to count and skip such lines.",
                    reason);
        }
    }

    static RecordFile of(Stored file, Format format) throws IOException {
        return format.is(FormatKind.PARQUET)
                ? new ParquetRecords.File(file, format)
                : format.is(FormatKind.AVRO) ? new AvroRecords.File(file, format) : new TextRecords.File(file, format);
    }

    /** Goes on at a place from {@link Records}, or starts at 0 and 0. */
    Records open(long offset, long lines) throws IOException;

    /** Into how many parts it falls that can be read without the others. It may be 1. */
    int parts() throws IOException;

    /** Goes on at an offset from {@link Records}, or starts the part at 0. */
    Records openPart(int part, long offset) throws IOException;
}
