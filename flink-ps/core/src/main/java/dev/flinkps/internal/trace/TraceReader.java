package dev.flinkps.internal.trace;

import dev.flinkps.data.BadInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands out each server's events and each worker's batches in their order, as far as the trace is whole. It holds only what it has
 * passed on the way to something that was asked for, and of examples only their offsets, so a trace may have any size.
 */
public final class TraceReader implements AutoCloseable {
    /** A worker's batch, as server 0 saw it. */
    public record Planned(long round, int examples, int epoch) {}

    private final Path path;
    private final TraceFile file;
    private final TraceHeader header;
    private final boolean wantsExamples;
    private final long[] longestReadAges;
    private final List<ArrayDeque<TraceEvent>> events;
    private final List<ArrayDeque<Planned>> batches;
    private final List<ArrayDeque<Long>> exampleOffsets;
    private @Nullable String damage;
    private long offset;
    private long end;
    private int epoch;

    private TraceReader(Path path, TraceFile file, boolean wantsExamples) throws IOException {
        this.path = path;
        this.file = file;
        this.wantsExamples = wantsExamples;
        header = file.header();
        longestReadAges = new long[header.servers()];
        events = queues(header.servers());
        batches = queues(header.workers());
        exampleOffsets = queues(header.workers());
        offset = file.firstOffset();
    }

    /** Checks the whole file first. What a running job appends later is left out. */
    public static TraceReader open(Path path, boolean wantsExamples) throws IOException {
        TraceFile file = new TraceFile(path);
        try {
            TraceReader reader = new TraceReader(path, file, wantsExamples);
            reader.survey();
            return reader;
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private static <T> List<ArrayDeque<T>> queues(int count) {
        return Stream.generate(ArrayDeque<T>::new).limit(count).toList();
    }

    private void survey() throws IOException {
        long size = file.size();
        for (end = offset; end < size; ) {
            byte[] content = file.contentAt(end);
            if (content == null) {
                damage = "is cut off or damaged at byte " + end;
                return;
            }
            Frames.Frame frame = Frames.read(content);
            if (frame instanceof Frames.Full) {
                damage = "reached its size limit at byte " + end;
                return;
            } else if (frame instanceof Frames.Events chunk) {
                for (TraceEvent event : chunk.events()) {
                    if (event instanceof TraceEvent.Pushed push) {
                        longestReadAges[chunk.server()] = Math.max(longestReadAges[chunk.server()], push.readAge());
                    }
                }
            }
            end += TraceFile.FRAME_OVERHEAD + content.length;
        }
    }

    public TraceHeader header() {
        return header;
    }

    /** Why the trace ends early, if it is known to. */
    public Optional<String> damage() {
        return Optional.ofNullable(damage);
    }

    /** The most updates that the server made between a pull and its push. */
    public long longestReadAge(int server) {
        return longestReadAges[server];
    }

    /** Null at the end, as for the next two. */
    public @Nullable TraceEvent nextEvent(int server) throws IOException {
        return next(events.get(server));
    }

    public @Nullable Planned nextBatch(int worker) throws IOException {
        return next(batches.get(worker));
    }

    /** The encoded examples of the worker's next batch. */
    public byte @Nullable [] nextExamples(int worker) throws IOException {
        ByteArrayOutputStream pieces = new ByteArrayOutputStream();
        for (Long at = next(exampleOffsets.get(worker)); at != null; at = next(exampleOffsets.get(worker))) {
            if (!(Frames.read(contentAt(at)) instanceof Frames.Examples piece)) {
                throw changed();
            }
            pieces.writeBytes(piece.bytes());
            if (piece.last()) {
                return pieces.toByteArray();
            }
        }
        return null;
    }

    private <T> @Nullable T next(ArrayDeque<T> queue) throws IOException {
        while (queue.isEmpty() && offset < end) {
            byte[] content = contentAt(offset);
            Frames.Frame frame = Frames.read(content);
            if (frame instanceof Frames.Events chunk) {
                take(chunk);
            } else if (frame instanceof Frames.Examples piece && wantsExamples) {
                exampleOffsets.get(piece.worker()).add(offset);
            }
            offset += TraceFile.FRAME_OVERHEAD + content.length;
        }
        return queue.poll();
    }

    private void take(Frames.Events chunk) {
        events.get(chunk.server()).addAll(chunk.events());
        if (chunk.server() == 0) {
            for (TraceEvent event : chunk.events()) {
                if (event instanceof TraceEvent.Pushed push) {
                    batches.get(push.worker()).add(new Planned(push.round(), push.examples(), epoch));
                }
                epoch += event instanceof TraceEvent.EpochEnded ? 1 : 0;
            }
        }
    }

    private byte[] contentAt(long at) throws IOException {
        byte[] content = file.contentAt(at);
        if (content == null) {
            throw changed();
        }
        return content;
    }

    private BadInputException changed() {
        return new BadInputException(
                path + " has changed during the replay, as it does when its job is restored. Replay a copy.");
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
