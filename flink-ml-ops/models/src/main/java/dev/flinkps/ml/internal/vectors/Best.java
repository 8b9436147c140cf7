package dev.flinkps.ml.internal.vectors;

import it.unimi.dsi.fastutil.floats.FloatArrays;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;

/** Gathers the members with the highest scores, among those that are allowed. Use it from one thread. */
public final class Best<T extends Member> {
    /** A member with its score. */
    public record Hit<T>(T item, float score) {}

    private final Comparator<Hit<T>> worstFirst = (one, other) -> one.score != other.score
            ? Float.compare(one.score, other.score)
            : other.item.name().compareTo(one.item.name());
    private final PriorityQueue<Hit<T>> hits = new PriorityQueue<>(worstFirst);
    private final int count;
    private final Predicate<? super T> allows;
    private float least = Float.NEGATIVE_INFINITY;

    public Best(int count, Predicate<? super T> allows) {
        this.count = count;
        this.allows = allows;
    }

    /** The lowest score that can still get in. */
    float least() {
        return least;
    }

    public void offer(T item, float score) {
        if (score < least) {
            return;
        }
        Hit<T> hit = new Hit<>(item, score);
        if ((hits.size() < count || worstFirst.compare(hit, hits.element()) > 0) && allows.test(item)) {
            hits.add(hit);
            if (hits.size() > count) {
                hits.remove();
            }
            least = hits.size() == count ? hits.element().score : least;
        }
    }

    /** Scores a whole cluster. It returns the room for the scores, which may have grown. */
    @SuppressWarnings("unchecked") // An index has members of one type.
    float[] scan(Cluster cluster, float[] query, float[] room) {
        Cluster.Store store = cluster.store;
        int size = store.size;
        float[] scores = FloatArrays.grow(room, size, 0);
        Arrays.fill(scores, 0, size, 0);
        Vectors.addColumns(scores, size, query, store.columns);
        for (int place = 0; place < size; place++) {
            if (scores[place] >= least) {
                Member member = store.members[place];
                if (member != null) {
                    offer((T) member, scores[place]);
                }
            }
        }
        return scores;
    }

    /** Best first. */
    public List<Hit<T>> sorted() {
        return hits.stream().sorted(worstFirst.reversed()).toList();
    }
}
