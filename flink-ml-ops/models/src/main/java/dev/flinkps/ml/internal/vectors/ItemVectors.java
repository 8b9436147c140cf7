package dev.flinkps.ml.internal.vectors;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Named vectors, and the search for those with the highest dot product. It is exact, and so reads all of them for each query. */
public final class ItemVectors {
    /** The vectors of a block fit the CPU's cache, where they serve many queries in turn. */
    private static final int BLOCK = 1024;

    public record Hit(int item, float score) {}

    /** What to look for, among the items that are allowed. */
    public record Query(float[] vector, IntPredicate allows) {}

    private final int width;
    private final List<String> names = new ArrayList<>();
    /** By block, column and item. */
    private final List<float[][]> blocks = new ArrayList<>();

    private final Comparator<Hit> worstFirst =
            Comparator.comparingDouble(Hit::score).thenComparing(hit -> names.get(hit.item), Comparator.reverseOrder());

    public ItemVectors(int width) {
        this.width = width;
    }

    public int size() {
        return names.size();
    }

    public String name(int item) {
        return names.get(item);
    }

    public void add(String name, float[] vector) {
        if (size() % BLOCK == 0) {
            blocks.add(new float[width][BLOCK]);
        }
        for (int column = 0; column < width; column++) {
            blocks.get(blocks.size() - 1)[column][size() % BLOCK] = vector[column];
        }
        names.add(name);
    }

    public float[] vector(int item) {
        float[] vector = new float[width];
        for (int column = 0; column < width; column++) {
            vector[column] = blocks.get(item / BLOCK)[column][item % BLOCK];
        }
        return vector;
    }

    /**
     * The best hits of each query, best first. Of equal ones, the first by name wins.
     *
     * @param lengths if there are any, each item's product is divided by its own
     */
    public List<List<Hit>> best(List<Query> queries, int count, float[] lengths) {
        List<PriorityQueue<Hit>> best = Stream.generate(() -> new PriorityQueue<>(worstFirst))
                .limit(queries.size())
                .toList();
        Vectors vectors = new Vectors(width);
        float[] scores = new float[BLOCK];
        for (int first = 0; first < size(); first += BLOCK) {
            for (int query = 0; query < queries.size(); query++) {
                Arrays.fill(scores, 0);
                vectors.addCombination(scores, queries.get(query).vector, blocks.get(first / BLOCK), width);
                for (int item = first; item < Math.min(lengths.length, first + BLOCK); item++) {
                    scores[item - first] /= lengths[item] == 0 ? 1 : lengths[item];
                }
                offer(scores, first, queries.get(query).allows, best.get(query), count);
            }
        }
        return best.stream()
                .map(hits -> hits.stream().sorted(worstFirst.reversed()).toList())
                .toList();
    }

    private void offer(float[] scores, int first, IntPredicate allows, PriorityQueue<Hit> best, int count) {
        float least = best.size() < count ? Float.NEGATIVE_INFINITY : best.element().score;
        for (int at = 0, end = Math.min(BLOCK, size() - first); at < end; at++) {
            if (scores[at] >= least && allows.test(first + at)) {
                best.add(new Hit(first + at, scores[at]));
                if (best.size() > count) {
                    best.remove();
                    least = best.element().score;
                }
            }
        }
    }
}
