package dev.flinkps.flink.internal.feedback;

import dev.flinkps.flink.internal.task.Parallelism;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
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
 * An input of the worker that ends only when the loop is empty. A worker that waited inside {@code endInput} would see
 * no checkpoint barriers, and deadlock against a peer that has passed one.
 *
 * <p>Each reader emits one token, with which the worker in its slot releases it.
 */
public final class KeepAliveSource implements Source<String, SourceSplit, Boolean> {
    private static final long serialVersionUID = 1L;
    private static final Map<String, CompletableFuture<Void>> RELEASES = new ConcurrentHashMap<>();

    private final byte[] properties;

    /** Its checkpoints hold the loop's {@link CheckpointedProperties}. */
    public KeepAliveSource(String loop, Map<String, String> properties) {
        this.properties = CheckpointedProperties.encode(loop, properties);
    }

    /** Each reader needs a head of its own. */
    public static void requireOneForEach(String token, String loop, int heads) {
        Parallelism.requireAsWorkers(
                loop, "keep-alive", Integer.parseInt(token.substring(0, token.indexOf(' '))), heads);
    }

    public static void release(String token) {
        // A reader that a drain has stopped may be gone already.
        CompletableFuture<Void> release = RELEASES.get(token);
        if (release != null) {
            release.complete(null);
        }
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.BOUNDED;
    }

    @Override
    public SourceReader<String, SourceSplit> createReader(SourceReaderContext context) {
        return new Reader(context.currentParallelism());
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
        return new Constant<>(() -> "none", new byte[0]);
    }

    @Override
    public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
        return new Constant<>(true, properties);
    }

    private static final class Reader implements SourceReader<String, SourceSplit> {
        private final String token;
        private final CompletableFuture<Void> released = new CompletableFuture<>();
        private boolean announced;

        Reader(int readers) {
            token = readers + " " + UUID.randomUUID();
        }

        @Override
        public void start() {
            RELEASES.put(token, released);
        }

        @Override
        public InputStatus pollNext(ReaderOutput<String> output) {
            if (!announced) {
                announced = true;
                output.collect(token);
            }
            return released.isDone() ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return announced ? released : CompletableFuture.completedFuture(null);
        }

        @Override
        public List<SourceSplit> snapshotState(long checkpoint) {
            return List.of();
        }

        @Override
        public void addSplits(List<SourceSplit> splits) {}

        @Override
        public void notifyNoMoreSplits() {}

        @Override
        public void close() {
            RELEASES.remove(token);
        }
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

    private record Constant<T>(T value, byte[] stored) implements SimpleVersionedSerializer<T> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(T ignored) {
            return stored;
        }

        @Override
        public T deserialize(int version, byte[] bytes) {
            return value;
        }
    }
}
