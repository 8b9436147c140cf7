package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Builds versions from chunks and commits, in any order of arrival. Readers take the current one without a lock.
 *
 * @param <V> a version as the readers see it
 */
public final class Assembler<V> {
    /** For a reader that is not pinned. */
    public static final long NEWEST = 0;

    private static final System.Logger LOG = System.getLogger(Assembler.class.getName());

    private final long pinned;
    private final Function<LayeredVersion, V> view;
    private final UnaryOperator<Chunk> thinning;
    private final Map<VersionId, Layer> arriving = new HashMap<>();
    private final TreeMap<Long, Commit> waiting = new TreeMap<>();
    private final AtomicLong problems = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    /** The last two in which chunks came, oldest first. A job that keeps failing sends a snapshot in each, and commits none. */
    private final ArrayDeque<Long> lives = new ArrayDeque<>();

    private volatile boolean pinnedIsGone;
    private long bytesAtLastVersion;
    private boolean readsAgain;
    /** The newest that is built, which a gate may have held back. */
    private @Nullable LayeredVersion head;

    private @Nullable LayeredVersion ready;
    private volatile @Nullable LayeredVersion shown;
    private volatile @Nullable V current;

    public Assembler(long pinned, Function<LayeredVersion, V> view) {
        this(pinned, view, UnaryOperator.identity());
    }

    /** @param thinning drops the rows of each chunk that the reader has no use for */
    public Assembler(long pinned, Function<LayeredVersion, V> view, UnaryOperator<Chunk> thinning) {
        this.view = view;
        this.pinned = pinned;
        this.thinning = thinning;
    }

    public Optional<V> current() {
        return Optional.ofNullable(current);
    }

    Optional<LayeredVersion> shown() {
        return Optional.ofNullable(shown);
    }

    /** Fails if later versions have come without the one that the reader is pinned to. */
    public void checkPinned() {
        if (pinnedIsGone) {
            throw new BadInputException(
                    "Version " + pinned + " is not there, or not whole: later ones have come without it.");
        }
    }

    public long problems() {
        return problems.get();
    }

    public long bytesReceived() {
        return bytes.get();
    }

    synchronized Optional<Commit> head() {
        return Optional.ofNullable(head).map(LayeredVersion::commit);
    }

    public void report(String problem) {
        problems.incrementAndGet();
        LOG.log(
                System.Logger.Level.WARNING,
                problem + " Still serving " + current().map(Object::toString).orElse("nothing") + ".");
    }

    /** For a channel on which a commit may overtake its chunks. */
    public void accept(byte[] record) {
        take(record);
        show();
    }

    /** For a channel on which it cannot, so that a chunk which has not come never will. */
    public void acceptInOrder(byte[] record) {
        takeInOrder(record);
        show();
    }

    /** As {@link #acceptInOrder}, but readers see nothing new until {@link #show}. So one that lags skips to the newest. */
    public void takeInOrder(byte[] record) {
        take(record);
        giveUpWaiting();
    }

    private void take(byte[] record) {
        bytes.addAndGet(record.length);
        try {
            if (Chunk.isChunk(record)) {
                add(thinning.apply(Chunk.verified(record).withoutSlots()));
            } else {
                add(Commit.decode(record));
            }
        } catch (BadInputException e) {
            report(String.valueOf(e.getMessage()));
        }
    }

    private boolean wants(long number) {
        return (head == null || number > head.number()) && (pinned == NEWEST || number <= pinned);
    }

    private synchronized void add(Chunk chunk) {
        if (wants(chunk.id().number())) {
            if (!lives.contains(chunk.id().life())) {
                lives.add(chunk.id().life());
                if (lives.size() > 2) {
                    long oldest = lives.remove();
                    arriving.keySet().removeIf(id -> id.life() == oldest);
                }
            }
            arriving.computeIfAbsent(chunk.id(), unused -> new Layer()).add(chunk);
            build();
        }
    }

    private synchronized void add(Commit commit) {
        if (wants(commit.number())) {
            waiting.put(commit.number(), commit);
            build();
        } else if (head != null
                && commit.number() <= head.number()
                && !commit.run().equals(head.commit().run())) {
            report("Version " + commit.number() + " is of another run, which has started its numbers again.");
        }
        pinnedIsGone |= pinned != NEWEST && commit.number() > pinned && ready == null;
    }

    private void build() {
        for (Commit commit : List.copyOf(waiting.values())) {
            Layer layer = arriving.getOrDefault(commit.id(), new Layer());
            LayeredVersion parent = head;
            boolean follows =
                    parent != null && parent.commit().id().equals(new VersionId(commit.life(), commit.parent()));
            if (layer.chunks() != commit.chunks() || (commit.parent() != 0 && !follows)) {
                continue;
            }
            long received = bytes.get() - bytesAtLastVersion;
            bytesAtLastVersion += received;
            head = parent == null || commit.parent() == 0
                    ? new LayeredVersion(commit, List.of(layer.sealed()), received)
                    : parent.then(commit, layer.sealed(), received);
            boolean newer = ready == null || commit.number() > ready.number() - (readsAgain ? 1 : 0);
            if (pinned == NEWEST ? newer && !commit.heldBack() : commit.number() == pinned) {
                ready = head;
                readsAgain = false;
            }
            forgetUpTo(commit.number());
        }
    }

    private void forgetUpTo(long number) {
        waiting.headMap(number, true).clear();
        arriving.keySet().removeIf(id -> id.number() <= number);
    }

    private synchronized void giveUpWaiting() {
        if (!waiting.isEmpty()) {
            Commit commit = waiting.lastEntry().getValue();
            // A reader that starts among changes has lost nothing, and only waits for a full snapshot.
            if (head != null || commit.parent() == 0) {
                report("Version " + commit.number() + " lacks a chunk, or the version before it.");
            }
            forgetUpTo(commit.number());
        }
    }

    /** Lets a full version with a lower number in, to build a later one on. Readers still only move forward. */
    synchronized void startOver() {
        head = null;
    }

    /** Lets the current version in once more, in the place of itself. */
    synchronized void readAgain() {
        head = null;
        readsAgain = true;
    }

    synchronized boolean readsAgain() {
        return readsAgain;
    }

    synchronized void discard(VersionId id) {
        arriving.remove(id);
    }

    @SuppressWarnings(
            "ReferenceEquality") // Readers keep what they derive from a version for as long as it is the same object.
    public synchronized void show() {
        if (ready != null && ready != shown) {
            current = view.apply(ready);
            shown = ready;
        }
    }
}
