package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.folder.FolderWalk;
import dev.flinkps.ml.internal.folder.GrowingFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.file.src.AbstractFileSource;
import org.apache.flink.connector.file.src.ContinuousEnumerationSettings;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.FileSourceSplitSerializer;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.connector.file.src.PendingSplitsCheckpointSerializer;
import org.apache.flink.connector.file.src.enumerate.FileEnumerator;
import org.apache.flink.connector.file.src.impl.ContinuousFileSplitEnumerator;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/** The source for files, or for a watched folder. Flink's own only logs a scan that fails, and so stops without a sign. */
final class FolderSource extends AbstractFileSource<Arrival, FileSourceSplit> {
    private static final long serialVersionUID = 1L;
    private static final int MOST_FAILED_SCANS = 5;
    private static final PendingSplitsCheckpoint<FileSourceSplit> DAMAGED =
            PendingSplitsCheckpoint.fromCollectionSnapshot(List.of());

    private final Path folder;
    private final long pollMillis;
    private final boolean signalsEnd;

    /** Without a period, it reads the files that are there at the start, and ends. */
    FolderSource(Path folder, Intake intake, @Nullable Duration pollEvery) {
        super(
                new Path[] {folder},
                () -> new Scan(false),
                splits -> new FolderRecords.ByName(splits, false),
                new FolderRecords(intake, folder.getPath()),
                pollEvery == null ? null : new ContinuousEnumerationSettings(pollEvery));
        this.folder = folder;
        pollMillis = pollEvery == null ? 0 : pollEvery.toMillis();
        signalsEnd = intake.isTimed();
    }

    @Override
    public SourceReader<Arrival, FileSourceSplit> createReader(SourceReaderContext context) {
        return new ForwardingReader<>(super.createReader(context), signalsEnd);
    }

    @Override
    public SimpleVersionedSerializer<FileSourceSplit> getSplitSerializer() {
        return new Checksummed<>(FileSourceSplitSerializer.INSTANCE, null);
    }

    @Override
    public SimpleVersionedSerializer<PendingSplitsCheckpoint<FileSourceSplit>> getEnumeratorCheckpointSerializer() {
        return new Checksummed<>(new PendingSplitsCheckpointSerializer<>(FileSourceSplitSerializer.INSTANCE), DAMAGED);
    }

    @Override
    public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> createEnumerator(
            SplitEnumeratorContext<FileSourceSplit> context) {
        return pollMillis == 0
                ? super.createEnumerator(context)
                : restoreEnumerator(context, PendingSplitsCheckpoint.fromCollectionSnapshot(List.of()));
    }

    @Override
    public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> restoreEnumerator(
            SplitEnumeratorContext<FileSourceSplit> context, PendingSplitsCheckpoint<FileSourceSplit> state) {
        if (DAMAGED.equals(state)) {
            return new DamagedEnumerator<>();
        }
        if (pollMillis == 0) {
            return super.restoreEnumerator(context, state);
        }
        Scan scan = new Scan(true);
        return new ContinuousFileSplitEnumerator(
                context,
                scan,
                new FolderRecords.ByName(state.getSplits(), signalsEnd),
                new Path[] {folder},
                state.getAlreadyProcessedPaths(),
                pollMillis) {
            @Override
            public void start() {
                super.start();
                // An exception in a handler fails the job.
                context.callAsync(() -> scan, (same, failure) -> scan.requireWorking(), pollMillis, pollMillis);
            }
        };
    }

    /** An entry that cannot be read is handed out like a file, and its reader makes a dead letter of it. */
    private static final class Scan implements FileEnumerator {
        private final GrowingFiles growing = new GrowingFiles();
        private final boolean watches;
        private int failures;
        private volatile @Nullable IOException lasting;

        Scan(boolean watches) {
            this.watches = watches;
        }

        @Override
        public Collection<FileSourceSplit> enumerateSplits(Path[] roots, int unused) throws IOException {
            Found found = new Found(UUID.randomUUID().toString(), new ArrayList<>());
            try {
                FolderWalk.walk(roots[0], found);
                failures = 0;
                return watches ? growing.stillAmong(found.splits, System.currentTimeMillis()) : found.splits;
            } catch (IOException | RuntimeException e) {
                if (++failures >= MOST_FAILED_SCANS) {
                    lasting = new IOException(roots[0] + " can no longer be watched: " + e.getMessage(), e);
                }
                throw e;
            }
        }

        void requireWorking() {
            try {
                growing.requireNoneHasGrown();
            } catch (BadInputException e) {
                // A restart would forget the file's size, and go on without the rest.
                throw new SuppressRestartsException(e);
            }
            IOException failure = lasting;
            if (failure != null) {
                throw new UncheckedIOException(failure);
            }
        }
    }

    private record Found(String scan, List<FileSourceSplit> splits) implements FolderWalk.Visitor {
        @Override
        public void file(Path path, String below, long bytes) {
            splits.add(new FileSourceSplit(scan + splits.size(), path, 0, bytes, 0, bytes));
        }

        @Override
        public void unreadable(Path path, String below, String reason) {
            file(path, below, 0);
        }
    }
}
