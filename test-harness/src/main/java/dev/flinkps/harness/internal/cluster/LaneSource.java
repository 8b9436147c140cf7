package dev.flinkps.harness.internal.cluster;

import dev.flinkps.harness.internal.control.RunControl;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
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

/** Reads a run's lanes as far as its gate allows. An element is a lane's number in its high half, and an index in it. */
record LaneSource(String run, int lanes, Boundedness boundedness) implements Source<Long, LaneSource.Cursor, long[]> {
    private static final int BURST = 2000;

    /** The next element of a lane. */
    record Cursor(long element) implements SourceSplit {
        @Override
        public String splitId() {
            return String.valueOf(laneOf(element));
        }
    }

    static int laneOf(long element) {
        return (int) (element >>> Integer.SIZE);
    }

    @Override
    public Boundedness getBoundedness() {
        return boundedness;
    }

    @Override
    public SourceReader<Long, Cursor> createReader(SourceReaderContext context) {
        return new LaneReader(RunControl.of(run), boundedness == Boundedness.BOUNDED);
    }

    @Override
    public SplitEnumerator<Cursor, long[]> createEnumerator(SplitEnumeratorContext<Cursor> context) {
        return restoreEnumerator(
                context,
                LongStream.range(0, lanes).map(lane -> lane << Integer.SIZE).toArray());
    }

    @Override
    public SplitEnumerator<Cursor, long[]> restoreEnumerator(SplitEnumeratorContext<Cursor> context, long[] state) {
        List<Cursor> unassigned =
                new ArrayList<>(Arrays.stream(state).mapToObj(Cursor::new).toList());
        return new SplitEnumerator<>() {
            @Override
            public void start() {}

            @Override
            public void handleSplitRequest(int subtask, @Nullable String host) {}

            @Override
            public void addSplitsBack(List<Cursor> splits, int subtask) {
                unassigned.addAll(splits);
            }

            @Override
            public void addReader(int subtask) {
                List<Cursor> own = unassigned.stream()
                        .filter(cursor -> laneOf(cursor.element) % context.currentParallelism() == subtask)
                        .toList();
                unassigned.removeAll(own);
                own.forEach(cursor -> context.assignSplit(cursor, subtask));
                context.signalNoMoreSplits(subtask);
            }

            @Override
            public long[] snapshotState(long checkpoint) {
                return unassigned.stream().mapToLong(Cursor::element).toArray();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public SimpleVersionedSerializer<Cursor> getSplitSerializer() {
        return new AsLongs<>(cursor -> new long[] {cursor.element}, longs -> new Cursor(longs[0]));
    }

    @Override
    public SimpleVersionedSerializer<long[]> getEnumeratorCheckpointSerializer() {
        return new AsLongs<>(Function.identity(), Function.identity());
    }

    private record AsLongs<T>(Function<T, long[]> encode, Function<long[], T> decode)
            implements SimpleVersionedSerializer<T> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(T value) {
            return new WireWriter().longs(encode.apply(value)).toBytes();
        }

        @Override
        public T deserialize(int version, byte[] bytes) {
            return decode.apply(new WireReader(bytes).longs());
        }
    }

    private static final class LaneReader implements SourceReader<Long, Cursor> {
        private final RunControl<?, ?> control;
        private final boolean bounded;
        private final ArrayDeque<Cursor> cursors = new ArrayDeque<>();
        private final CompletableFuture<Void> assigned = new CompletableFuture<>();
        private CompletableFuture<Void> available = assigned;

        LaneReader(RunControl<?, ?> control, boolean bounded) {
            this.control = control;
            this.bounded = bounded;
        }

        private int sizeOf(Cursor cursor) {
            return control.lanes.get(laneOf(cursor.element)).size();
        }

        @Override
        public InputStatus pollNext(ReaderOutput<Long> output) {
            if (!assigned.isDone()) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            RunControl.Gate gate = control.gate();
            cursors.removeIf(cursor -> (int) cursor.element == sizeOf(cursor));
            for (int tried = 0; tried < cursors.size(); tried++) {
                Cursor cursor = cursors.remove();
                int index = (int) cursor.element;
                if (index < (int) (gate.fraction() * sizeOf(cursor))) {
                    // A reader with several lanes stays with one for a burst.
                    Consumer<Cursor> requeue = (index + 1) % BURST == 0 ? cursors::addLast : cursors::addFirst;
                    requeue.accept(new Cursor(cursor.element + 1));
                    output.collect(cursor.element);
                    return InputStatus.MORE_AVAILABLE;
                }
                cursors.add(cursor);
            }
            if (!cursors.isEmpty()) {
                gate.reached().complete(null);
            }
            available = gate.lifted();
            return cursors.isEmpty() && bounded ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return available;
        }

        @Override
        public void addSplits(List<Cursor> splits) {
            cursors.addAll(splits);
        }

        @Override
        public void notifyNoMoreSplits() {
            assigned.complete(null);
        }

        @Override
        public List<Cursor> snapshotState(long checkpoint) {
            return List.copyOf(cursors);
        }

        @Override
        public void start() {}

        @Override
        public void close() {}
    }
}
