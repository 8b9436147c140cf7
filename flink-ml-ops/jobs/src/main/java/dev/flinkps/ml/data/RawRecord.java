package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.parser.UnparsedRecord;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A record of a topic or a file that is yet to be read. Its origin and its key are spelled only if they are needed.
 *
 * @param origin such as {@code clicks-3@1207} or {@code a.csv:17}
 * @param key Kafka's
 * @param timestamp Kafka's, or negative if there is none
 */
record RawRecord(UnparsedRecord content, Supplier<String> origin, Supplier<Optional<String>> key, long timestamp) {
    RawRecord(UnparsedRecord content, String origin) {
        this(content, () -> origin, Optional::empty, -1);
    }

    /** The record at which a file's reader stands. */
    static RawRecord at(Records records, RecordFile.Stored file) throws IOException {
        return new RawRecord(records, file.name() + ":" + records.number());
    }
}
