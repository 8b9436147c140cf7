package dev.flinkps.ml.internal.retrieve;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.formulas.Towers;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.vectors.Best;
import dev.flinkps.ml.internal.vectors.VectorIndex;
import dev.flinkps.ml.internal.vectors.Vectors;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the best items for users, while a thread of its own follows the model and the catalogue. Any number of threads may ask. */
public final class Retriever implements AutoCloseable {
    private static final long PAUSE_NANOS = 50_000_000;
    private static final long NANOS_FOR_LIVE_FEATURES = 10_000_000_000L;

    /** Work that can wait is followed by a pause so many times as long. */
    private static final int PAUSE_FOR_UPKEEP = 20;

    private static final int RECENT_QUERIES = 128;

    /** So many items follow a new state within a few milliseconds. */
    private static final int MOST_TO_WAIT_FOR = 5000;

    /** One state of the model, with an index that suits it. */
    public final class View {
        private final TowerInputs model;
        private final VectorIndex<Candidate> vectors;

        private View(TowerInputs model, VectorIndex<Candidate> vectors) {
            this.model = model;
            this.vectors = vectors;
        }

        public TowerInputs model() {
            return model;
        }

        /**
         * Best first, and with this state's exact scores. A user of whom two towers know nothing gets the most popular items, with the score 0.
         *
         * @param leftOut the keys of items
         */
        public List<Best.Hit<Candidate>> best(float[] user, int count, LongSet leftOut, Predicate<RowCells> filter) {
            Predicate<Candidate> allows = candidate -> {
                RowCells cells = candidate.cells();
                return cells != null && !leftOut.contains(candidate.key) && filter.test(cells);
            };
            if (Towers.isZero(user)) {
                Best<Candidate> popular = new Best<>(count, allows);
                vectors.forEach(candidate -> popular.offer(candidate, candidate.popularity));
                return popular.sorted().stream()
                        .map(hit -> new Best.Hit<>(hit.item(), 0))
                        .distinct()
                        .toList();
            }
            remember(user);
            return rescored(user, vectors.search(user, count, allows), count);
        }

        /** The same by the exact search, for a benchmark. */
        public List<Best.Hit<Candidate>> scan(float[] user, int count, Predicate<RowCells> filter) {
            Best<Candidate> best = new Best<>(count, candidate -> filter.test(requireNonNull(candidate.cells())));
            vectors.scan(List.of(user), List.of(best));
            return best.sorted();
        }

        /** The index may be on its way to the next state. Two spellings of one id are one item. */
        private List<Best.Hit<Candidate>> rescored(float[] user, List<Best.Hit<Candidate>> found, int count) {
            float[][] items = vectorsOf(found);
            LongSet seen = new LongOpenHashSet();
            Best<Candidate> best = new Best<>(count, candidate -> seen.add(candidate.key));
            for (int at = 0; at < items.length; at++) {
                best.offer(found.get(at).item(), Vectors.dot(user, items[at]));
            }
            return best.sorted();
        }

        public float[][] vectorsOf(List<Best.Hit<Candidate>> hits) {
            return model.towers()
                    .vectorsOf(hits.stream().map(hit -> hit.item().example()).toList(), Towers.ITEM);
        }

        /** Whether a search may leave items unscored. */
        public boolean isApproximate() {
            return vectors.isGrouped();
        }
    }

    private final Supplier<Optional<TowerInputs>> models;
    private final Catalogue catalogue;
    private final boolean listsOwnItems;
    private final OwnItems own;
    private final ItemIndex index;
    private final Consumer<String> problems;
    private final ReentrantLock changing = new ReentrantLock();
    private final Thread follower = new Thread(this::follow, "flink-ps items");
    private final Deque<float[]> recent = new ArrayDeque<>();
    private int newQueries;
    private int calibratedOn;
    private long followedAt;
    private long upkeepAt = System.nanoTime();
    private long listingAt = System.nanoTime();
    private volatile @Nullable View view;
    private volatile boolean closed;

    /**
     * @param models gives the same object for as long as the model is the same
     * @param given null for the items that the model has met
     */
    public Retriever(
            Supplier<Optional<TowerInputs>> models,
            @Nullable Catalogue given,
            OwnItems own,
            Consumer<String> problems) {
        this.models = models;
        this.own = own;
        this.problems = problems;
        listsOwnItems = given == null;
        catalogue = given == null ? new Catalogue() : given;
        index = new ItemIndex(catalogue, own, !listsOwnItems, problems);
        follower.setDaemon(true);
        follower.start();
    }

    public boolean listsOwnItems() {
        return listsOwnItems;
    }

    public Catalogue catalogue() {
        return catalogue;
    }

    /** Empty until there is a model, and all items are known. With few items it has the newest model, and with many it never waits. */
    @SuppressWarnings("ReferenceEquality") // A state stays the same object.
    public Optional<View> view() {
        View known = view;
        if (known != null
                && catalogue.size() <= MOST_TO_WAIT_FOR
                && known.model != models.get().orElse(known.model)) {
            catchUp();
        }
        return Optional.ofNullable(view);
    }

    /** Returns when the newest model and the catalogue as it is now are in the view, if both are there. */
    @SuppressWarnings("ReferenceEquality") // A state stays the same object.
    public void catchUp() {
        changing.lock();
        try {
            TowerInputs next = models.get().orElse(null);
            if (next == null || !own.areKnown(next)) {
                return;
            }
            View known = view;
            long start = System.nanoTime();
            boolean isNew = known == null || known.model != next;
            if (listsOwnItems && (isNew || start - listingAt > 0)) {
                own.listIn(catalogue, next);
                listingAt = after(start);
            }
            if (!catalogue.isWhole()) {
                return;
            }
            if (isNew || (next.itemsHaveLiveFeatures() && start - followedAt > NANOS_FOR_LIVE_FEATURES)) {
                index.follow(next, this::meanwhile);
                followedAt = System.nanoTime();
                view = new View(next, index.vectors());
            }
            index.applyChanges();
        } finally {
            changing.unlock();
        }
    }

    /** Long work must neither hold up the catalogue nor the end. */
    private void meanwhile() {
        if (closed) {
            throw new CancellationException();
        }
        index.applyChanges();
    }

    private static long after(long start) {
        return System.nanoTime() + PAUSE_FOR_UPKEEP * (System.nanoTime() - start);
    }

    private void follow() {
        while (!closed) {
            try {
                catchUp();
                keepUp();
            } catch (RuntimeException | OutOfMemoryError e) {
                // Were the thread to end, the answers would go stale without a sign.
                if (!closed) {
                    problems.accept("The items cannot be indexed: "
                            + (e instanceof BadInputException ? e.getMessage() : e + "."));
                    LockSupport.parkNanos(20 * PAUSE_NANOS);
                }
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    /** Groups a large index, and calibrates it on the latest queries. Returns when that is done, or is not due. */
    public void keepUp() {
        changing.lock();
        try {
            long start = System.nanoTime();
            VectorIndex<Candidate> vectors = index.vectors();
            if (vectors.needsGrouping()) {
                vectors.regroup(this::meanwhile);
                calibratedOn = 0;
                upkeepAt = start;
            }
            if (vectors.isGrouped()) {
                start = System.nanoTime();
                List<float[]> queries = takeQueries(start - upkeepAt > 0);
                if (!queries.isEmpty()) {
                    vectors.calibrate(queries);
                    calibratedOn = queries.size();
                    upkeepAt = after(start);
                }
            }
        } finally {
            changing.unlock();
        }
    }

    private void remember(float[] query) {
        synchronized (recent) {
            if (recent.stream().noneMatch(other -> Arrays.equals(other, query))) {
                recent.addFirst(query);
                if (recent.size() > RECENT_QUERIES) {
                    recent.removeLast();
                }
            }
            newQueries++;
        }
    }

    /** None unless they tell much more than those of the last time, or have been asked since and it is time for them. */
    private List<float[]> takeQueries(boolean isTime) {
        synchronized (recent) {
            int width = requireNonNull(view).model.towers().width();
            recent.removeIf(query -> query.length != width);
            boolean tellMore =
                    recent.size() > calibratedOn && recent.size() >= Math.min(RECENT_QUERIES, 2 * calibratedOn);
            if (!tellMore && !(isTime && newQueries > 0)) {
                return List.of();
            }
            newQueries = 0;
            return List.copyOf(recent);
        }
    }

    @Override
    public void close() {
        closed = true;
        // Whoever holds the lock gives up at its next step.
        changing.lock();
        try {
            LockSupport.unpark(follower);
        } finally {
            changing.unlock();
        }
    }
}
