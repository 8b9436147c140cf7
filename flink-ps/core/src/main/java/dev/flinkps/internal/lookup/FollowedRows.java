package dev.flinkps.internal.lookup;

import dev.flinkps.data.BadInputException;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A reader's copy of a lookup table. The older generations answer for the rows that the newest has not brought yet. */
public final class FollowedRows {
    private static final System.Logger LOG = System.getLogger(FollowedRows.class.getName());

    /** What the newest segment has said. */
    public record State(long time, Map<String, String> properties) {}

    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private final Deque<MappedRows> newestFirst = new ArrayDeque<>();
    private final AtomicLong problems = new AtomicLong();
    private long generation = Long.MIN_VALUE;
    private int nextNumber;
    private boolean hasGap;
    private volatile @Nullable State state;
    private volatile LongSet hidden = LongSet.of();
    private final AtomicLong changes = new AtomicLong();

    /**
     * Takes the next segment.
     *
     * @throws BadInputException after it has taken a segment that does not follow the one before */
    public void add(Segment segment) throws IOException {
        if (segment.generation() < generation) {
            // A writer that has been replaced may not have noticed yet.
            return;
        }
        boolean lacksOne;
        lock.writeLock().lock();
        try {
            if (segment.generation() > generation) {
                generation = segment.generation();
                newestFirst.addFirst(new MappedRows());
                nextNumber = 0;
                hasGap = false;
            }
            lacksOne = segment.number() != nextNumber;
            hasGap |= lacksOne;
            nextNumber = segment.number() + 1;
            newestFirst.getFirst().addAll(segment.rows());
            boolean isWhole = segment.whole() && !hasGap;
            while (isWhole && newestFirst.size() > 1) {
                newestFirst.removeLast().release();
            }
            if (isWhole || state != null) {
                // A writer that has just started may not know its time yet.
                long time = segment.time() == 0 && state != null ? state.time : segment.time();
                state = new State(time, Map.copyOf(segment.properties()));
            }
            changes.incrementAndGet();
        } finally {
            lock.writeLock().unlock();
        }
        if (lacksOne && state != null) {
            throw new BadInputException(
                    "The segment before number " + segment.number() + " of a lookup table is missing.");
        }
    }

    /** Null until a generation has been whole. */
    public @Nullable State state() {
        return state;
    }

    /** From now on it lacks these keys, whatever the segments have brought. */
    @SuppressWarnings("ReferenceEquality") // The set stays the same object until it grows.
    void hide(LongSet keys) {
        if (keys != hidden && !keys.isEmpty()) {
            hidden = keys;
            changes.incrementAndGet();
        }
    }

    public byte @Nullable [] get(long key) {
        if (hidden.contains(key)) {
            return null;
        }
        lock.readLock().lock();
        try {
            for (MappedRows rows : newestFirst) {
                byte[] row = rows.get(key);
                if (row != null) {
                    return row;
                }
            }
            return null;
        } finally {
            lock.readLock().unlock();
        }
    }

    /** A key comes once for each generation that has it. */
    public void forEachKey(LongConsumer action) {
        lock.readLock().lock();
        try {
            newestFirst.forEach(rows -> rows.forEachKey(key -> {
                if (!hidden.contains(key)) {
                    action.accept(key);
                }
            }));
        } finally {
            lock.readLock().unlock();
        }
    }

    public void report(String problem) {
        problems.incrementAndGet();
        LOG.log(System.Logger.Level.WARNING, problem);
    }

    public long problems() {
        return problems.get();
    }

    public long changes() {
        return changes.get();
    }
}
