package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.folder.FolderWalk;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import dev.flinkps.ml.internal.table.Partitions;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.assigners.FileSplitAssigner;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.RecordAndPosition;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** Reads files as a stream. Flink's two numbers for a position hold the offset in the text and the line. */
record FolderRecords(Intake intake, String folder) implements BulkFormat<Arrival, FileSourceSplit> {
    private static final long GIVEN_UP = Long.MAX_VALUE;
    private static final int BATCH_BYTES = 1 << 18;
    private static final int BATCH_RECORDS = 1 << 13;

    /** Ends the id of the last of the files that were waiting at one time. */
    private static final String LAST = " last";

    /** Hands out files in the order of their names, where Flink's own assigners have none. */
    static final class ByName implements FileSplitAssigner {
        private final PriorityQueue<FileSourceSplit> waiting = new PriorityQueue<>(
                Comparator.comparing((FileSourceSplit split) -> split.path().toString()));

        /** Files that wait until those before have all been read, so that time moves on even if the reader never catches up. */
        private final List<FileSourceSplit> later = new ArrayList<>();

        private final boolean inBatches;

        ByName(Collection<FileSourceSplit> splits, boolean inBatches) {
            this.inBatches = inBatches;
            waiting.addAll(splits);
        }

        @Override
        public Optional<FileSourceSplit> getNext(@Nullable String host) {
            if (waiting.isEmpty()) {
                waiting.addAll(later);
                later.clear();
            }
            return Optional.ofNullable(waiting.poll())
                    .map(split -> new FileSourceSplit(
                            split.splitId().replace(LAST, "") + (waiting.isEmpty() ? LAST : ""),
                            split.path(),
                            split.offset(),
                            split.length(),
                            split.fileModificationTime(),
                            split.fileSize(),
                            split.hostnames(),
                            split.getReaderPosition().orElse(null)));
        }

        @Override
        public void addSplits(Collection<FileSourceSplit> splits) {
            (inBatches ? later : waiting).addAll(splits);
        }

        @Override
        public Collection<FileSourceSplit> remainingSplits() {
            return Stream.concat(waiting.stream(), later.stream()).toList();
        }
    }

    @Override
    public BulkFormat.Reader<Arrival> createReader(Configuration config, FileSourceSplit split) {
        return new FileRecords(
                intake,
                split.splitId().endsWith(LAST) && intake.isTimed(),
                stored(split),
                split.getReaderPosition().orElse(new CheckpointedPosition(0, 0)));
    }

    private RecordFile.Stored stored(FileSourceSplit split) {
        org.apache.flink.core.fs.Path path = split.path();
        String below = path.getPath().startsWith(folder) ? path.getPath().substring(folder.length()) : "";
        return new RecordFile.Stored(path.getName(), split.fileSize(), Partitions.in(below), () -> open(path));
    }

    private static FSDataInputStream open(org.apache.flink.core.fs.Path path) throws IOException {
        // Opening a pipe would block for ever.
        Optional<String> problem =
                FolderWalk.isLocal(path) ? FolderWalk.problemOf(new File(path.getPath())) : Optional.empty();
        if (problem.isPresent()) {
            throw new BadInputException(path.getName() + " " + problem.get() + ".");
        }
        // This also notices a file that has gone, which Presto's S3 client would open all the same.
        if (path.getFileSystem().getFileStatus(path).isDir()) {
            throw new BadInputException(path.getName() + " is a folder that lies too deep or cannot be listed.");
        }
        return path.getFileSystem().open(path);
    }

    @Override
    public BulkFormat.Reader<Arrival> restoreReader(Configuration config, FileSourceSplit split) {
        return createReader(config, split);
    }

    @Override
    public boolean isSplittable() {
        return false;
    }

    @Override
    public TypeInformation<Arrival> getProducedType() {
        return Arrival.TYPE;
    }

    private static final class FileRecords implements BulkFormat.Reader<Arrival> {
        private final Format format;
        private final Intake.Decoder decoder;
        private final boolean signalsEnd;
        private final RecordFile.Stored file;
        private final CheckpointedPosition start;
        private @Nullable Records records;
        private boolean ended;

        FileRecords(Intake intake, boolean signalsEnd, RecordFile.Stored file, CheckpointedPosition start) {
            format = intake.format();
            decoder = intake.open();
            this.signalsEnd = signalsEnd;
            this.file = file;
            this.start = start;
            ended = start.getOffset() == GIVEN_UP;
        }

        @Override
        public BulkFormat.@Nullable RecordIterator<Arrival> readBatch() throws IOException {
            if (ended) {
                return null;
            }
            ArrayDeque<RecordAndPosition<Arrival>> batch = new ArrayDeque<>();
            try {
                fill(batch);
            } catch (BadInputException | FileNotFoundException e) {
                // A file that is damaged or gone would be so after a restart, too.
                ended = true;
                batch.add(new RecordAndPosition<>(
                        Arrival.of(new DeadLetter(file.name(), String.valueOf(e.getMessage()), "")), GIVEN_UP, 0));
            }
            if (ended && signalsEnd) {
                batch.add(new RecordAndPosition<>(Arrival.CAUGHT_UP, GIVEN_UP, 0));
            }
            return new BulkFormat.RecordIterator<>() {
                @Override
                public @Nullable RecordAndPosition<Arrival> next() {
                    return batch.poll();
                }

                @Override
                public void releaseBatch() {}
            };
        }

        private void fill(Queue<RecordAndPosition<Arrival>> batch) throws IOException {
            if (records == null) {
                records = RecordFile.of(file, format).open(start.getOffset(), start.getRecordsAfterOffset());
            }
            Records open = records;
            for (long end = open.offset() + BATCH_BYTES; open.offset() < end && batch.size() < BATCH_RECORDS; ) {
                if (!open.next()) {
                    ended = true;
                    return;
                }
                decoder.arrivalOf(RawRecord.at(open, file))
                        .ifPresent(arrival -> batch.add(new RecordAndPosition<>(arrival, open.offset(), open.lines())));
            }
        }

        @Override
        public void close() throws IOException {
            if (records != null) {
                records.close();
            }
        }
    }
}
