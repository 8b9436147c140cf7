package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A record of a topic or a file that is yet to be read. */
interface RawRecord {
    /** Null for a header. */
    @Nullable
    ParsedRecord parse() throws BadLine;

    /** Null for a header. */
    @Nullable
    TableRow cells() throws BadLine;

    /** Such as {@code clicks-3@1207} or {@code a.csv:17}. */
    String origin();

    String excerpt();

    /** False for a record of a topic that is only a key and a timestamp. */
    default boolean hasValue() {
        return true;
    }

    /** Kafka's key. */
    default Optional<String> key() {
        return Optional.empty();
    }

    /** Kafka's timestamp. It is negative if there is none. */
    default long timestamp() {
        return -1;
    }

    /** The record at which a file's reader stands. */
    record InFile(Records records, @Override String origin) implements RawRecord {
        static InFile at(Records records, RecordFile.Stored file) throws IOException {
            return new InFile(records, file.name() + ":" + records.number());
        }

        @Override
        public @Nullable ParsedRecord parse() throws BadLine {
            return records.parse();
        }

        @Override
        public @Nullable TableRow cells() throws BadLine {
            return records.cells();
        }

        @Override
        public String excerpt() {
            return records.excerpt();
        }
    }
}
