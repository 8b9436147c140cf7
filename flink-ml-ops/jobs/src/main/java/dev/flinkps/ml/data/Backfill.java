package dev.flinkps.ml.data;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.reader.FileSample;
import dev.flinkps.ml.internal.reader.InputFiles;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * For the library's own jobs: files that are read before a topic, which then goes on where they end.
 *
 * @param formatName that of the files
 */
public record Backfill(String path, String formatName, Seam seam) implements Serializable {
    /** Reads the files as history, and leaves it to the topic to signal the feed's end. */
    private record OfFiles(Intake files) implements Intake {
        @Override
        public Format format() {
            return files.format();
        }

        @Override
        public Decoder open() {
            Decoder decoder = files.open();
            return record -> {
                Arrival arrival = decoder.read(record);
                return arrival == null ? null : arrival.asHistory();
            };
        }

        @Override
        public Intake as(String other) {
            return new OfFiles(files.as(other));
        }

        @Override
        public boolean isTimed() {
            return false;
        }
    }

    FolderSource sourceFor(Intake ofTopic) {
        return new FolderSource(Locations.flinkPath(path), new OfFiles(ofTopic.as(formatName)), null);
    }

    ArrivalSample firstArrivals(Intake ofTopic) throws IOException {
        return ArrivalSample.of(FileSample.chosenFrom(InputFiles.list(path)), ofTopic.as(formatName));
    }

    /**
     * What a search for the seam goes by.
     *
     * @param byId whether an id tells the records apart, as in a join. Otherwise their features and their time do
     * @param outOfOrder how far a record's time may lie behind those before it
     * @param largestGap between the files and the topic, or null for one that suits the files
     */
    public record Rules(
            String time,
            boolean byId,
            Duration outOfOrder,
            @Nullable Duration largestGap,
            boolean skipsBadLines) {}

    /**
     * Reads all the files, and the part of the topic that is near their end.
     *
     * @throws BadInputException if there is a gap between them, or if they overlap with different records
     */
    public static Backfill plan(String path, String formatName, KafkaTopic topic, RecordFormat format, Rules rules)
            throws IOException {
        Intake marks = new RecordMarks(format.unwrap(), rules);
        return new Backfill(
                path,
                formatName,
                new SeamSearch(FileTail.of(path, marks.as(formatName), rules.skipsBadLines), path, topic, marks, rules)
                        .find());
    }
}
