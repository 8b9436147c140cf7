package dev.flinkps.ml.internal.vectors;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntHeapPriorityQueue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the vectors that have the highest product with a query. One thread changes it while any number search it, without a lock.
 * A search that meets a change may miss the member that moves, or find it twice, or with a mix of its two vectors.
 *
 * <p>It scans all vectors until it is {@linkplain #regroup grouped} into clusters and {@linkplain #calibrate calibrated}. Then a cluster's
 * <em>promise</em> is the query's product with its centre, plus so many deviations of its members, which is the <em>reach</em>. A search takes
 * the clusters by their promise, and stops when that is below all that it has found. So it goes further for a hard query or a strict filter.
 */
public final class VectorIndex<T extends Member> {
    /** A reach is made for lists of each of these lengths, and suits longer ones. */
    private static final int SHORT_LIST = 20;

    private static final int LONG_LIST = 200;

    private static final double WANTED_RECALL = 0.97;

    /** So many values are scanned in about a millisecond. */
    private static final long MOST_VALUES_TO_SCAN = 1 << 22;

    /** A block stays in the CPU's cache, where it serves many queries in turn. */
    private static final int BLOCK = 1024;

    private static final int SAMPLED_FOR_A_CLUSTER = 40;

    /**
     * What readers see.
     *
     * @param loose the clusters that have no centre, and are always scanned
     * @param spreads of each grouped cluster, its members' deviation in one column
     */
    private record Layout(List<Cluster> loose, List<Cluster> grouped, Centres centres, float[] spreads) {}

    private final int width;
    private volatile Layout layout;
    private volatile float shortReach = Float.POSITIVE_INFINITY;
    private volatile float longReach = Float.POSITIVE_INFINITY;
    private int size;
    private int sizeWhenGrouped;
    private double movesSinceGrouped;
    private float usualSpread;
    private float[] room = {};

    public VectorIndex(int width) {
        this.width = width;
        layout = new Layout(List.of(), List.of(), new Centres(new float[0][], width), new float[0]);
    }

    public int size() {
        return size;
    }

    /** Whether a scan of so many members takes longer than an answer should. */
    public boolean isLarge(int members) {
        return (long) members * width > MOST_VALUES_TO_SCAN;
    }

    public boolean isGrouped() {
        return !layout.grouped.isEmpty();
    }

    /** Adds a member, whatever other index it has been in. It must not be changed there afterwards. */
    public void add(T member, float[] vector) {
        clusterFor(vector).add(member, vector);
        size++;
    }

    private Cluster clusterFor(float[] vector) {
        Layout now = layout;
        if (!now.grouped.isEmpty()) {
            return now.grouped.get(now.centres.nearestTo(vector, room));
        }
        if (now.loose.isEmpty() || now.loose.get(now.loose.size() - 1).size() >= BLOCK) {
            List<Cluster> more = new ArrayList<>(now.loose);
            more.add(new Cluster(width, now.loose.isEmpty() ? 0 : BLOCK));
            layout = new Layout(more, now.grouped, now.centres, now.spreads);
        }
        return layout.loose.get(layout.loose.size() - 1);
    }

    public float[] vectorOf(T member) {
        return requireNonNull(member.cluster).read(member.place);
    }

    /** Gives a member another vector. It stays in its cluster until it has drifted far enough to belong to another. */
    public void change(T member, float[] vector) {
        float distance = distanceOf(member, vector);
        if (distance > 0) {
            member.drift += distance;
            requireNonNull(member.cluster).write(member.place, vector);
            if (isGrouped() && isFar(2 * member.drift)) {
                move(member, vector);
            }
        }
    }

    public float distanceOf(T member, float[] vector) {
        float[] step = vectorOf(member);
        Vectors.add(step, -1, vector);
        return (float) Math.sqrt(Vectors.squares(step, 0, width));
    }

    /** Whether a distance is more than that of a usual member from its centre. */
    public boolean isFar(float distance) {
        return distance > usualSpread * Math.sqrt(width);
    }

    @SuppressWarnings("ReferenceEquality") // Clusters are told apart by identity.
    private void move(Member member, float[] vector) {
        Cluster from = requireNonNull(member.cluster);
        Cluster to = clusterFor(vector);
        member.drift = 0;
        if (to != from) {
            int place = member.place;
            to.add(member, vector);
            from.remove(place);
            movesSinceGrouped++;
        }
    }

    public void remove(T member) {
        requireNonNull(member.cluster).remove(member.place);
        member.cluster = null;
        size--;
    }

    /** Whether it is large, and its clusters were made for other members than it has now. */
    public boolean needsGrouping() {
        return isLarge(size)
                && (size > 2 * sizeWhenGrouped || 2 * size < sizeWhenGrouped || movesSinceGrouped > 2.0 * size);
    }

    /** Sorts the members into new clusters, while searches go on. It lets other work run often, which may change the index. */
    public void regroup(Runnable meanwhile) {
        int count = (int) (2 * Math.sqrt(size));
        List<Cluster> old = all(layout);
        List<Member> members = old.stream()
                .flatMap(cluster -> cluster.members().stream())
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(members, new Random(0));
        Centres centres = Centres.of(
                members.stream()
                        .limit((long) SAMPLED_FOR_A_CLUSTER * count)
                        .map(member -> requireNonNull(member.cluster).read(member.place))
                        .toList(),
                count,
                meanwhile);
        List<Cluster> fresh = Stream.generate(() -> new Cluster(width, size / count / 2))
                .limit(count)
                .toList();
        room = new float[count];
        // Until the clusters are full, their spreads are not known.
        shortReach = Float.POSITIVE_INFINITY;
        longReach = Float.POSITIVE_INFINITY;
        layout = new Layout(all(layout), fresh, centres, new float[count]);
        for (Cluster cluster : layout.loose) {
            for (Member member : cluster.members()) {
                float[] vector = cluster.read(member.place);
                clusterFor(vector).add(member, vector);
            }
            cluster.store = new Cluster.Store(width, 0);
            meanwhile.run();
        }
        layout = new Layout(List.of(), fresh, centres, layout.spreads);
        sizeWhenGrouped = size;
        movesSinceGrouped = 0;
        recentre();
    }

    /** Moves each centre to the mean of its members. Call it after many changes. */
    public void recentre() {
        Layout now = layout;
        float[][] means = new float[now.grouped.size()][];
        float[] spreads = new float[means.length];
        double squares = 0;
        for (int at = 0; at < means.length; at++) {
            Cluster cluster = now.grouped.get(at);
            means[at] = now.centres.points[at].clone();
            spreads[at] = cluster.size() == 0 ? 0 : cluster.describe(means[at]);
            squares += (double) spreads[at] * spreads[at] * cluster.size();
        }
        usualSpread = (float) Math.sqrt(squares / Math.max(1, size));
        // A cluster of a few members may get others before it is measured again.
        for (int at = 0; at < means.length; at++) {
            spreads[at] =
                    Math.max(spreads[at], now.grouped.get(at).size() < SHORT_LIST ? usualSpread : usualSpread / 100);
        }
        layout = new Layout(now.loose, now.grouped, new Centres(means, width), spreads);
    }

    /** Sets the reach with which these queries would find nearly all of their best members. They should be recent and real ones. */
    public void calibrate(List<float[]> queries) {
        Layout now = layout;
        IdentityHashMap<Cluster, Integer> numbers = new IdentityHashMap<>();
        now.grouped.forEach(cluster -> numbers.put(cluster, numbers.size()));
        List<Best<T>> exact = queries.stream()
                .map(query -> new Best<T>(LONG_LIST, any -> true))
                .toList();
        scan(queries, exact);
        FloatArrayList forShort = new FloatArrayList();
        FloatArrayList forLong = new FloatArrayList();
        for (int query = 0; query < queries.size(); query++) {
            List<Best.Hit<T>> hits = exact.get(query).sorted();
            float[] products = now.centres.productsWith(queries.get(query));
            for (int place = 0; place < hits.size(); place++) {
                int cluster = requireNonNull(numbers.get(hits.get(place).item().cluster));
                float deviation = now.spreads[cluster] * lengthOf(queries.get(query));
                // The member is found if its cluster promises as much as the last of the list has.
                forLong.add((hits.get(hits.size() - 1).score() - products[cluster]) / deviation);
                if (place < SHORT_LIST) {
                    forShort.add((hits.get(Math.min(SHORT_LIST, hits.size()) - 1)
                                            .score()
                                    - products[cluster])
                            / deviation);
                }
            }
        }
        shortReach = reachFor(forShort, queries.size());
        longReach = reachFor(forLong, queries.size());
    }

    private static float reachFor(FloatArrayList needed, int queries) {
        needed.sort(null);
        // A few queries may all have been easy ones.
        return needed.isEmpty()
                ? Float.POSITIVE_INFINITY
                : Math.max(0, needed.getFloat((int) (WANTED_RECALL * needed.size()))) * (1 + 2f / queries);
    }

    private static float lengthOf(float[] vector) {
        return (float) Math.sqrt(Vectors.dot(vector, vector));
    }

    private static List<Cluster> all(Layout layout) {
        return Stream.concat(layout.loose.stream(), layout.grouped.stream()).toList();
    }

    /** The exact search, for some queries at a time. */
    public void scan(List<float[]> queries, List<Best<T>> results) {
        float[] scores = {};
        for (Cluster cluster : all(layout)) {
            for (int query = 0; query < queries.size(); query++) {
                scores = results.get(query).scan(cluster, queries.get(query), scores);
            }
        }
    }

    /** The best members that are allowed, best first. There are fewer only if no more are allowed. */
    public List<Best.Hit<T>> search(float[] query, int count, Predicate<? super T> allows) {
        Layout now = layout;
        float deviations = (count < LONG_LIST ? shortReach : longReach) * lengthOf(query);
        Best<T> best = new Best<>(Math.max(count, SHORT_LIST), allows);
        if (!Float.isFinite(deviations) || !now.loose.isEmpty()) {
            scan(List.of(query), List.of(best));
        } else {
            float[] promises = now.centres.productsWith(query);
            Vectors.add(promises, deviations, now.spreads);
            IntHeapPriorityQueue waiting = new IntHeapPriorityQueue(
                    IntStream.range(0, promises.length).toArray(),
                    (one, other) -> Float.compare(promises[other], promises[one]));
            float[] scores = {};
            while (!waiting.isEmpty() && promises[waiting.firstInt()] >= best.least()) {
                scores = best.scan(now.grouped.get(waiting.dequeueInt()), query, scores);
            }
        }
        return best.sorted().stream().limit(count).toList();
    }

    /** Visits all members, in no particular order. */
    @SuppressWarnings("unchecked") // Only members of this type are added.
    public void forEach(Consumer<T> action) {
        for (Cluster cluster : all(layout)) {
            for (Member member : cluster.store.members) {
                if (member != null) {
                    action.accept((T) member);
                }
            }
        }
    }
}
