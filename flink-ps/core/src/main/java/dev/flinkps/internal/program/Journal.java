package dev.flinkps.internal.program;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.hash.KeyHash;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The calls that a program has made, so that a new run of it can be led back to the same point.
 *
 * <p>A call with only an effect is counted. A pull keeps its result. A loop keeps how far it is, and forgets the calls of
 * its finished passes. A running hash of the calls shows whether the new run makes the same ones.
 */
final class Journal {
    private static final int BYTES_PER_ARRAY = 32;

    /** A pull's results, or a loop's next pass and what it carries there. */
    private record Entry(long hash, List<float[]> results, long next, byte[] carried) {}

    /** A loop that is running. It knows the journal as it was before its first pass. */
    final class Loop {
        private final Entry start;
        private final int size = cursor;
        private final long callsBefore = calls;
        private final long bytesBefore = bytes;

        private Loop(Entry start) {
            this.start = start;
        }

        long first() {
            return start.next;
        }

        /** Meaningful once a pass has finished. */
        byte[] carried() {
            return start.carried;
        }

        void finishPass(long index, byte[] carried) {
            if (replaying) {
                throw diverged();
            }
            entries.subList(size, entries.size()).clear();
            cursor = size;
            calls = callsBefore;
            hash = start.hash;
            bytes = bytesBefore;
            if (bytes <= limitBytes) {
                entries.set(size - 1, new Entry(hash, List.of(), index + 1, carried));
            }
        }
    }

    private final int worker;
    private final int limitBytes;
    private final List<Entry> entries = new ArrayList<>();
    private int cursor;
    private long calls;
    private long hash;
    private long bytes;
    private boolean replaying;
    private long storedCalls;
    private long storedHash;

    Journal(int worker, int limitBytes) {
        this.worker = worker;
        this.limitBytes = limitBytes;
    }

    /** Whether the next call was made before the checkpoint. */
    boolean isReplaying() {
        return replaying;
    }

    /** Counts a call, and says whether it is new. */
    boolean count(long call) {
        boolean fresh = !replaying;
        hash = KeyHash.mix(hash + call);
        if (++calls == storedCalls && replaying) {
            replaying = false;
            if (hash != storedHash || cursor != entries.size()) {
                throw diverged();
            }
        }
        return fresh;
    }

    /** The results of a pull, which is made only if it is new. The caller may change them. */
    List<float[]> pull(long call, Supplier<List<float[]>> make) {
        if (replaying) {
            return copyOf(replay(call).results);
        }
        // Counted only afterwards: a checkpoint that comes while it waits must have it made again.
        List<float[]> results = make.get();
        count(call);
        if (hasRoomFor(results)) {
            add(new Entry(hash, copyOf(results), 0, new byte[0]));
        }
        return results;
    }

    Loop enterLoop(long call) {
        if (replaying) {
            return new Loop(replay(call));
        }
        count(call);
        Entry entry = new Entry(hash, List.of(), 0, new byte[0]);
        if (hasRoomFor(List.of())) {
            add(entry);
        }
        return new Loop(entry);
    }

    private Entry replay(long call) {
        if (cursor == entries.size()) {
            throw diverged();
        }
        Entry entry = entries.get(cursor++);
        count(call);
        if (entry.hash != hash) {
            throw diverged();
        }
        // What a checkpoint held is kept, even if the limit has been lowered since.
        bytes = Math.min(limitBytes, bytes + bytesOf(entry.results));
        return entry;
    }

    private boolean hasRoomFor(List<float[]> results) {
        bytes += bytesOf(results);
        return bytes <= limitBytes;
    }

    private void add(Entry entry) {
        entries.add(entry);
        cursor++;
    }

    private static long bytesOf(List<float[]> results) {
        long total = BYTES_PER_ARRAY;
        for (float[] result : results) {
            total += BYTES_PER_ARRAY + (long) result.length * Float.BYTES;
        }
        return total;
    }

    private static List<float[]> copyOf(List<float[]> results) {
        return results.size() == 1
                ? List.of(results.get(0).clone())
                : results.stream().map(float[]::clone).toList();
    }

    /** The program has ended, and will not run again. */
    void end() {
        if (replaying) {
            throw diverged();
        }
        entries.clear();
        calls = 0;
        bytes = 0;
    }

    private BadInputException diverged() {
        return new BadInputException(
                "The program of worker " + worker
                        + " cannot resume: it makes other calls than it did before the checkpoint. "
                        + "Its code has changed, or it depends on the clock, on unseeded random numbers, or on variables that a finished round changed.");
    }

    void write(WireWriter out) {
        if (bytes > limitBytes) {
            throw new BadInputException("The program of worker " + worker
                    + " cannot be checkpointed: it has pulled more than the journal limit of " + limitBytes
                    + " bytes, not counting finished rounds. Put its loops in KVStore.rounds, or raise the limit.");
        }
        out.number(replaying ? storedCalls : calls).number(replaying ? storedHash : hash);
        out.list(
                entries,
                entry -> out.number(entry.hash)
                        .list(entry.results, out::floats)
                        .number(entry.next)
                        .bytes(entry.carried));
    }

    void restore(WireReader in) {
        storedCalls = in.number();
        storedHash = in.number();
        entries.addAll(in.list(() -> new Entry(in.number(), in.list(in::floats), in.number(), in.bytes())));
        replaying = storedCalls > 0;
    }
}
