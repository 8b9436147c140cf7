package dev.flinkps.internal.trace;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** What the frames after a trace's header hold. Each starts with a number: that of a server, or one that no server can have. */
public final class Frames {
    private static final int EXAMPLES = 1 << 16;
    private static final int FULL = EXAMPLES + 1;
    private static final int PIECE_BYTES = TraceFile.MAX_FRAME_BYTES / 16;

    sealed interface Frame {}

    /** A chunk of a {@link TraceLog}. */
    record Events(int server, List<TraceEvent> events) implements Frame {}

    /** A piece of the examples of a worker's next batch. */
    record Examples(int worker, boolean last, byte[] bytes) implements Frame {}

    record Full() implements Frame {}

    private Frames() {}

    /** Cuts a worker's next batch into the contents of frames. */
    public static void ofBatch(int worker, byte[] examples, Consumer<byte[]> contents) {
        for (int from = 0, to; from < examples.length; from = to) {
            to = from + Math.min(PIECE_BYTES, examples.length - from);
            contents.accept(new WireWriter()
                    .number(EXAMPLES)
                    .number(worker)
                    .flag(to == examples.length)
                    .bytes(Arrays.copyOfRange(examples, from, to))
                    .toBytes());
        }
    }

    public static boolean isOfBatch(byte[] content) {
        return new WireReader(content).number() == EXAMPLES;
    }

    /** The last frame of a trace that has reached its size limit. */
    public static byte[] full() {
        return new WireWriter().number(FULL).toBytes();
    }

    static Frame read(byte[] content) {
        WireReader in = new WireReader(content);
        int first = in.integer();
        if (first == EXAMPLES) {
            return new Examples(in.integer(), in.flag(), in.bytes());
        } else if (first == FULL) {
            return new Full();
        }
        List<TraceEvent> events = new ArrayList<>();
        while (in.hasMore()) {
            events.add(TraceEvent.read(in));
        }
        return new Events(first, events);
    }
}
