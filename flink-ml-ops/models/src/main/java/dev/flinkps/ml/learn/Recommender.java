package dev.flinkps.ml.learn;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.formulas.KnownUsers;
import dev.flinkps.ml.internal.formulas.Towers;
import dev.flinkps.ml.internal.vectors.Best;
import dev.flinkps.ml.internal.vectors.Member;
import dev.flinkps.ml.internal.vectors.VectorIndex;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.publish.ModelView;
import it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the best items for users, with two towers or a matrix factorization. Its search is exact. First show it the items and who has had
 * which, as examples whose ids are the user's and the item's names with a tab between. It keeps a vector and a name for each item, the features of
 * each user, and eight bytes for each interaction. Use it from one thread.
 */
public final class Recommender {
    /** So many users share one pass over the items. */
    private static final int GROUP = 64;

    static final class Item extends Member {
        final long key;
        private final String name;
        private final float popularity;
        private int interactions;
        private boolean isOffered;

        private Item(long key, String name, float popularity) {
            this.key = key;
            this.name = name;
            this.popularity = popularity;
        }

        @Override
        public String name() {
            return name;
        }
    }

    final KnownUsers users;
    private final Predictor predictor;
    private final Towers towers;
    private final VectorIndex<Item> vectors;
    private final Long2ObjectMap<Item> items = new Long2ObjectLinkedOpenHashMap<>();
    private List<Item> popularFirst = List.of();
    private boolean hasOffers;
    private int fewest;
    private IntPredicate isComputed = field -> false;

    /** @param remembers by their {@linkplain #userKey keys}, the users who will be asked for */
    public Recommender(Predictor predictor, ModelView model, LongPredicate remembers) {
        if (!predictor.kind().recommends()) {
            throw new BadInputException("Only mf and two-tower models recommend, and this one is "
                    + predictor.kind().id() + ".");
        }
        this.predictor = predictor;
        towers = new Towers(predictor.formula, model);
        users = new KnownUsers(predictor.formula, remembers, field -> isComputed.test(field));
        vectors = new VectorIndex<>(towers.width());
    }

    /** Empty if the example names no user. */
    public OptionalLong userKey(SparseExample example) {
        return towers.keyOf(example, Towers.USER);
    }

    /** Adds the example's item if it is new. Null if the example has none. */
    @Nullable
    Item itemOf(SparseExample example) {
        OptionalLong key = towers.keyOf(example, Towers.ITEM);
        return key.isEmpty()
                ? null
                : items.computeIfAbsent(key.getAsLong(), own -> {
                    Item item = new Item(own, Ratings.itemOf(example), towers.popularityOf(own));
                    vectors.add(item, towers.vectorOf(example, Towers.ITEM));
                    return item;
                });
    }

    int itemCount() {
        return items.size();
    }

    /** Notes the item, and that the user has had it. For two towers, a label of 0 or less says that they have not. */
    public void add(SparseExample interaction) {
        Item item = itemOf(interaction);
        users.add(interaction);
        if (item != null && users.isInteraction(interaction)) {
            item.interactions++;
        }
    }

    /** Notes the example's item, as an interaction would, unless the model knows nothing of it. */
    public void addItem(SparseExample item) {
        if (!Towers.isZero(towers.vectorOf(item, Towers.ITEM))) {
            var unused = itemOf(item);
        }
    }

    /**
     * Makes the example's item a candidate, even one that training never saw. Once any is offered, only those are recommended. An item keeps the features
     * of its first example, so offer items before adding interactions.
     */
    public void offer(SparseExample item) {
        Item offered = itemOf(item);
        if (offered == null) {
            throw new BadInputException("An item to recommend has no id.");
        }
        offered.isOffered = true;
        hasOffers = true;
    }

    /** Says that in these fields each added interaction has its user's latest history, and not the one before its item. So it is with features from events. */
    public void expectLatestHistories(IntPredicate fields) {
        isComputed = fields;
    }

    /** Leaves out the items that fewer of the added interactions have. */
    public void requireInteractions(int count) {
        fewest = count;
    }

    /** Whether an added interaction had this example's user. */
    public boolean hasUser(SparseExample example) {
        return users.has(example);
    }

    /** The best items that the example's user has not had, best first. A user of whom the model knows nothing gets those that are best for all. */
    public List<Predictor.Recommendation> forUser(SparseExample example, int count) {
        KnownUsers.User user = users.find(example);
        return described(user, best(List.of(user), count).get(0));
    }

    /** Gives each remembered user's name and best items, in the order in which they were added. It searches on all cores. */
    public void forAllUsers(int count, BiConsumer<String, List<Predictor.Recommendation>> results) {
        List<KnownUsers.User> all = users.all();
        forEach(all, count, (user, hits) -> results.accept(nameOf(all.get(user)), described(all.get(user), hits)));
    }

    /** Holds the hits of only so many users at a time that they take a few tens of megabytes. */
    void forEach(List<KnownUsers.User> asking, int count, BiConsumer<Integer, List<Best.Hit<Item>>> results) {
        int step = Math.max(1, Math.min(16 * GROUP, 1_000_000 / Math.max(1, Math.min(count, items.size()))));
        for (int from = 0; from < asking.size(); from += step) {
            List<List<Best.Hit<Item>>> hits = best(asking.subList(from, Math.min(asking.size(), from + step)), count);
            for (int user = 0; user < hits.size(); user++) {
                results.accept(from + user, hits.get(user));
            }
        }
    }

    private static String nameOf(KnownUsers.User user) {
        String pair = user.example().id();
        return pair.substring(0, Math.max(0, pair.indexOf('\t')));
    }

    private Predicate<Item> allowing(LongList had) {
        LongSet leftOut = new LongOpenHashSet(had);
        return item -> (item.isOffered || !hasOffers) && item.interactions >= fewest && !leftOut.contains(item.key);
    }

    private List<List<Best.Hit<Item>>> best(List<KnownUsers.User> asking, int count) {
        List<float[]> queries = List.of(
                towers.vectorsOf(asking.stream().map(KnownUsers.User::example).toList(), Towers.USER));
        List<Best<Item>> found = asking.stream()
                .map(user -> new Best<Item>(count, allowing(user.items())))
                .toList();
        IntStream.range(0, (queries.size() + GROUP - 1) / GROUP).parallel().forEach(group -> {
            int end = Math.min(queries.size(), (group + 1) * GROUP);
            vectors.scan(queries.subList(group * GROUP, end), found.subList(group * GROUP, end));
        });
        return IntStream.range(0, found.size())
                .mapToObj(user -> Towers.isZero(queries.get(user))
                        ? mostPopular(asking.get(user), count)
                        : found.get(user).sorted())
                .toList();
    }

    List<Best.Hit<Item>> mostPopular(KnownUsers.User user, int count) {
        if (popularFirst.size() != items.size()) {
            popularFirst = items.values().stream()
                    .sorted(Comparator.<Item>comparingDouble(item -> -item.popularity)
                            .thenComparing(Item::name))
                    .toList();
        }
        return popularFirst.stream()
                .filter(allowing(user.items()))
                .limit(count)
                .map(item -> new Best.Hit<>(item, 0))
                .toList();
    }

    private List<Predictor.Recommendation> described(KnownUsers.User user, List<Best.Hit<Item>> hits) {
        return hits.stream()
                .map(hit -> new Predictor.Recommendation(
                        hit.item().name,
                        towers.areFactors()
                                ? predictor.score(Ratings.of(nameOf(user), hit.item().name, Float.NaN), towers.model())
                                : hit.score()))
                .toList();
    }

    /** The items whose factors have the highest cosine with those of the example's item. Empty if the model knows nothing of that. */
    public Optional<List<Predictor.Recommendation>> similarTo(SparseExample example, int count) {
        LongList own = LongArrayList.toList(towers.keyOf(example, Towers.ITEM).stream());
        Item known = own.isEmpty() ? null : items.get(own.getLong(0));
        float[] vector = directionOf(known == null ? towers.vectorOf(example, Towers.ITEM) : vectors.vectorOf(known));
        if (Towers.isZero(vector)) {
            return Optional.empty();
        }
        Best<Item> best = new Best<>(count, allowing(own));
        if (towers.areFactors()) {
            items.values().forEach(item -> best.offer(item, Vectors.dot(vector, directionOf(vectors.vectorOf(item)))));
        } else {
            vectors.scan(List.of(vector), List.of(best));
        }
        return Optional.of(best.sorted().stream()
                .map(hit -> new Predictor.Recommendation(hit.item().name, hit.score()))
                .toList());
    }

    private float[] directionOf(float[] vector) {
        vector[0] = towers.areFactors() ? 0 : vector[0];
        Vectors.normalize(vector);
        return vector;
    }
}
