package dev.flinkps.ml.internal.queue;

import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * A source without records, which keeps an operator's input open until the records of bounded feeds have all left. Flink passes no barrier
 * to an operator whose input has ended, so no checkpoint would complete while they are learned.
 *
 * <p>A reader waits for the last operators in its own process, which each take a {@link #hold}. If it ends too early, they finish without checkpoints.
 */
public final class Backlog<T> implements Source<T, SourceSplit, Boolean> {
    private static final long serialVersionUID = 1L;
    private static final long POLL_MILLIS = 20;

    /** A reader that has met no filter after so many polls is in a process without any. */
    private static final int MOST_POLLS = 3000;

    /** A filter completes the future when all its impressions have left. */
    public record Hold(String token, CompletableFuture<Void> emptied) {
        public void forget() {
            HOLDS.remove(this);
        }
    }

    /** Those of the filters in this process. */
    private static final Set<Hold> HOLDS = ConcurrentHashMap.newKeySet();

    private final String token = UUID.randomUUID().toString();

    public Hold hold() {
        Hold hold = new Hold(token, new CompletableFuture<>());
        HOLDS.add(hold);
        return hold;
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.BOUNDED;
    }

    @Override
    public SourceReader<T, SourceSplit> createReader(SourceReaderContext context) {
        return new Reader<>(token);
    }

    @Override
    public SplitEnumerator<SourceSplit, Boolean> createEnumerator(SplitEnumeratorContext<SourceSplit> context) {
        return new NoSplits();
    }

    @Override
    public SplitEnumerator<SourceSplit, Boolean> restoreEnumerator(
            SplitEnumeratorContext<SourceSplit> context, Boolean state) {
        return new NoSplits();
    }

    @Override
    public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() {
        return new NoBytes<>(() -> "none");
    }

    @Override
    public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
        return new NoBytes<>(true);
    }

    private static final class Reader<T> implements SourceReader<T, SourceSplit> {
        private final String token;
        private CompletableFuture<Void> worthALook = CompletableFuture.completedFuture(null);
        private int polls;

        Reader(String token) {
            this.token = token;
        }

        @Override
        public InputStatus pollNext(ReaderOutput<T> output) {
            if (!worthALook.isDone()) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            // Others share their input with this source, which must not hold their watermark back.
            output.markIdle();
            CompletableFuture<?>[] filters = HOLDS.stream()
                    .filter(hold -> hold.token.equals(token))
                    .map(Hold::emptied)
                    .toArray(CompletableFuture<?>[]::new);
            worthALook = filters.length > 0 || ++polls > MOST_POLLS
                    ? CompletableFuture.allOf(filters)
                    : new CompletableFuture<Void>().completeOnTimeout(null, POLL_MILLIS, TimeUnit.MILLISECONDS);
            return worthALook.isDone() && (filters.length > 0 || polls > MOST_POLLS)
                    ? InputStatus.END_OF_INPUT
                    : InputStatus.NOTHING_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return worthALook;
        }

        @Override
        public void start() {}

        @Override
        public List<SourceSplit> snapshotState(long checkpoint) {
            return List.of();
        }

        @Override
        public void addSplits(List<SourceSplit> splits) {}

        @Override
        public void notifyNoMoreSplits() {}

        @Override
        public void close() {}
    }

    private static final class NoSplits implements SplitEnumerator<SourceSplit, Boolean> {
        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int subtask, @Nullable String host) {}

        @Override
        public void addSplitsBack(List<SourceSplit> splits, int subtask) {}

        @Override
        public void addReader(int subtask) {}

        @Override
        public Boolean snapshotState(long checkpoint) {
            return true;
        }

        @Override
        public void close() {}
    }

    private record NoBytes<T>(T value) implements SimpleVersionedSerializer<T> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(T ignored) {
            return new byte[0];
        }

        @Override
        public T deserialize(int version, byte[] bytes) {
            return value;
        }
    }
}
