package dev.flinkps.ml.learn;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.formulas.TowerFormula;
import dev.flinkps.ml.internal.formulas.ViewedRows;
import dev.flinkps.ml.internal.vectors.ItemVectors;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.publish.ModelView;
import dev.flinkps.table.ParameterTable;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * Finds the best items for users, with two towers or a matrix factorization. A model holds only keys, so first show it the items and
 * who has had which, as examples whose ids are the user's and the item's names with a tab between. It keeps a vector and a name for each
 * item, an example for each user, and four bytes for each interaction. Use it from one thread.
 */
public final class Recommender {
    private static final int USER = TowerFormula.USERS;
    private static final int ITEM = TowerFormula.ITEMS;

    /** So many users share one pass over the items. */
    private static final int GROUP = 64;

    /** A user as the first example showed them, or with a history as the last one has left them, and the items that they have had. */
    record History(SparseExample user, IntArrayList items) {}

    private final Predictor predictor;
    private final ModelView model;
    private final LongPredicate remembers;
    private final ItemVectors items;
    private final Long2IntOpenHashMap placeOfItem = new Long2IntOpenHashMap();
    private final IntArrayList interactions = new IntArrayList();
    /** For two towers: how often training has met each item. */
    private final FloatArrayList popularity = new FloatArrayList();

    private final BitSet offered = new BitSet();
    private final Long2ObjectMap<History> histories = new Long2ObjectLinkedOpenHashMap<>();
    private int[] popularFirst = {};
    private int fewest;
    private boolean historiesAreLookedUp;

    /** @param remembers by their {@linkplain #userKey keys}, the users who will be asked for */
    public Recommender(Predictor predictor, ModelView model, LongPredicate remembers) {
        if (!predictor.kind().recommends()) {
            throw new BadInputException("Only mf and two-tower models recommend, and this one is "
                    + predictor.kind().id() + ".");
        }
        this.predictor = predictor;
        this.model = model;
        this.remembers = remembers;
        items = new ItemVectors(predictor.tables().get(ITEM).width());
        placeOfItem.defaultReturnValue(-1);
    }

    /** Empty if the example names no user. */
    public OptionalLong userKey(SparseExample example) {
        return keyOf(example, USER);
    }

    private OptionalLong keyOf(SparseExample example, int side) {
        if (!(predictor.formula instanceof TowerFormula towers)) {
            return OptionalLong.of(example.key(side));
        }
        ColumnBatch alone = ColumnBatch.of(List.of(example));
        if (side == USER && towers.usersAreHistories()) {
            return OptionalLong.of(historyIn(example)
                    .mapToLong(example::key)
                    .reduce(0, (hash, key) -> Long.rotateLeft(hash, 23) * 31 + key));
        }
        int feature = towers.idOf(alone, 0, side);
        return feature < 0 ? OptionalLong.empty() : OptionalLong.of(alone.key(feature));
    }

    /** The example's features that are elements of a history. */
    private IntStream historyIn(SparseExample example) {
        return predictor.formula instanceof TowerFormula towers
                ? IntStream.range(0, example.size()).filter(i -> towers.isHistory(example.field(i)))
                : IntStream.empty();
    }

    /** A matrix factorization's vectors start with the item's bias, and a 1 for the user. */
    private float[] vectorOf(SparseExample example, int side) {
        if (predictor.formula instanceof TowerFormula towers) {
            ColumnBatch batch = ColumnBatch.of(List.of(example));
            return towers.towerOf(batch, 0, side, ViewedRows.of(towers, batch, model));
        }
        ParameterTable table = predictor.tables().get(side);
        float[] row = new float[table.width()];
        model.read(table.name(), new long[] {example.key(side)}, row.length, row);
        row[0] = side == USER ? 1 : row[0];
        return row;
    }

    /** Adds the example's item if it is new. Returns its number, or -1 if the example has none. */
    int itemOf(SparseExample example) {
        OptionalLong key = keyOf(example, ITEM);
        if (key.isEmpty()) {
            return -1;
        }
        int item = placeOfItem.putIfAbsent(key.getAsLong(), items.size());
        if (item >= 0) {
            return item;
        }
        items.add(Ratings.itemOf(example), vectorOf(example, ITEM));
        interactions.add(0);
        popularity.add(
                isOfTowers()
                        ? model.value(
                                predictor.tables().get(TowerFormula.COUNTS).name(), key.getAsLong(), 0)
                        : 0);
        return items.size() - 1;
    }

    int itemCount() {
        return items.size();
    }

    private boolean isOfTowers() {
        return predictor.kind().retrieves();
    }

    /** Notes the item, and that the user has had it. For two towers, a label of 0 or less says that they have not. */
    public void add(SparseExample interaction) {
        int item = itemOf(interaction);
        OptionalLong user = userKey(interaction);
        boolean had = item >= 0 && !(isOfTowers() && interaction.label() <= 0);
        // A user who is only a history never comes again.
        boolean returns = !(predictor.formula instanceof TowerFormula formula && formula.usersAreHistories());
        History history = null;
        if (returns && user.isPresent() && remembers.test(user.getAsLong())) {
            history = histories.computeIfAbsent(user.getAsLong(), key -> new History(interaction, new IntArrayList(1)));
            if (predictor.formula instanceof TowerFormula towers && towers.hasHistory() && !historiesAreLookedUp) {
                histories.put(
                        user.getAsLong(),
                        new History(had ? towers.afterInteraction(interaction) : interaction, history.items));
            }
        }
        if (had) {
            interactions.set(item, interactions.getInt(item) + 1);
            if (history != null) {
                history.items.add(item);
            }
        }
    }

    /**
     * Makes the example's item a candidate, even one that training never saw. Once any is offered, only those are recommended. An
     * item keeps the features of its first example, so offer items before adding interactions.
     */
    public void offer(SparseExample item) {
        int number = itemOf(item);
        if (number < 0) {
            throw new BadInputException("An item to recommend has no id.");
        }
        offered.set(number);
    }

    /** Says that each added interaction has its user's latest history, and not the one before its item. So it is with features from events. */
    public void expectLatestHistories() {
        historiesAreLookedUp = true;
    }

    /** Leaves out the items that fewer of the added interactions have. */
    public void requireInteractions(int count) {
        fewest = count;
    }

    /** Whether an added interaction had this example's user. */
    public boolean hasUser(SparseExample example) {
        return userKey(example).stream().anyMatch(histories::containsKey);
    }

    /** The best items that the example's user has not had, best first. A user of whom the model knows nothing gets those that are best for all. */
    public List<Predictor.Recommendation> forUser(SparseExample example, int count) {
        History history = historyOf(example);
        return described(history, best(List.of(history), count).get(0));
    }

    History historyOf(SparseExample example) {
        OptionalLong key = userKey(example);
        History unknown = new History(example, new IntArrayList());
        History known = key.isEmpty() ? unknown : histories.getOrDefault(key.getAsLong(), unknown);
        // A history that the example brings is newer than one that was added.
        SparseExample user = historyIn(example).findAny().isPresent() ? withFieldsOf(known.user, example) : known.user;
        IntArrayList had = new IntArrayList(known.items);
        historyIn(user)
                .map(i -> placeOfItem.get(user.key(i)))
                .filter(item -> item >= 0)
                .forEach(had::add);
        return new History(user, had);
    }

    /** The newer example, with those of the other's fields that it lacks. */
    private SparseExample withFieldsOf(SparseExample other, SparseExample newer) {
        IntSet own = new IntOpenHashSet(newer.flat().fields());
        int[] kept = IntStream.range(0, other.size())
                .filter(i -> !own.contains(other.field(i)))
                .toArray();
        float[] values = new float[kept.length];
        for (int i = 0; i < kept.length; i++) {
            values[i] = other.value(kept[i]);
        }
        return newer.withMore(new FlatRow(
                Arrays.stream(kept).mapToLong(other::key).toArray(),
                values,
                Arrays.stream(kept).map(other::field).toArray()));
    }

    /** Gives each remembered user's name and best items, in the order in which they were added. It searches on all cores. */
    public void forAllUsers(int count, BiConsumer<String, List<Predictor.Recommendation>> results) {
        List<History> all =
                histories.values().stream().map(known -> historyOf(known.user)).toList();
        forEach(all, count, (user, hits) -> results.accept(userName(all.get(user)), described(all.get(user), hits)));
    }

    /** Holds the hits of only so many users at a time that they take a few tens of megabytes. */
    void forEach(List<History> users, int count, BiConsumer<Integer, List<ItemVectors.Hit>> results) {
        int step = Math.max(1, Math.min(16 * GROUP, 1_000_000 / Math.max(1, Math.min(count, items.size()))));
        for (int from = 0; from < users.size(); from += step) {
            List<List<ItemVectors.Hit>> hits = best(users.subList(from, Math.min(users.size(), from + step)), count);
            for (int user = 0; user < hits.size(); user++) {
                results.accept(from + user, hits.get(user));
            }
        }
    }

    private static String userName(History history) {
        return history.user.id().substring(0, Math.max(0, history.user.id().indexOf('\t')));
    }

    private IntPredicate allowing(IntSet leftOut) {
        return item -> (offered.isEmpty() || offered.get(item))
                && interactions.getInt(item) >= fewest
                && !leftOut.contains(item);
    }

    private List<List<ItemVectors.Hit>> best(List<History> users, int count) {
        List<ItemVectors.Query> queries = users.stream()
                .map(user -> new ItemVectors.Query(vectorOf(user.user, USER), allowing(new IntOpenHashSet(user.items))))
                .toList();
        List<List<ItemVectors.Hit>> found = IntStream.range(0, (queries.size() + GROUP - 1) / GROUP)
                .parallel()
                .mapToObj(group -> items.best(
                        queries.subList(group * GROUP, Math.min(queries.size(), (group + 1) * GROUP)),
                        count,
                        new float[0]))
                .flatMap(List::stream)
                .toList();
        return IntStream.range(0, found.size())
                .mapToObj(user -> Vectors.dot(
                                        queries.get(user).vector(),
                                        queries.get(user).vector())
                                == 0
                        ? mostPopular(users.get(user), count)
                        : found.get(user))
                .toList();
    }

    List<ItemVectors.Hit> mostPopular(History user, int count) {
        if (popularFirst.length != items.size()) {
            popularFirst = IntStream.range(0, items.size()).toArray();
            IntArrays.stableSort(
                    popularFirst, (one, other) -> Float.compare(popularity.getFloat(other), popularity.getFloat(one)));
        }
        return Arrays.stream(popularFirst)
                .filter(allowing(new IntOpenHashSet(user.items)))
                .limit(count)
                .mapToObj(item -> new ItemVectors.Hit(item, 0))
                .toList();
    }

    private List<Predictor.Recommendation> described(History user, List<ItemVectors.Hit> hits) {
        return hits.stream()
                .map(hit -> new Predictor.Recommendation(
                        items.name(hit.item()),
                        isOfTowers()
                                ? hit.score()
                                : predictor.score(
                                        Ratings.of(userName(user), items.name(hit.item()), Float.NaN), model)))
                .toList();
    }

    /** The items whose factors have the highest cosine with those of the example's item. Empty if the model knows nothing of that. */
    public Optional<List<Predictor.Recommendation>> similarTo(SparseExample example, int count) {
        int own = keyOf(example, ITEM).stream()
                .mapToInt(placeOfItem::get)
                .findAny()
                .orElse(-1);
        float[] vector = factorsIn(own < 0 ? vectorOf(example, ITEM) : items.vector(own));
        if (Vectors.normalize(vector) == 0) {
            return Optional.empty();
        }
        float[] lengths = new float[isOfTowers() ? 0 : items.size()];
        for (int item = 0; item < lengths.length; item++) {
            lengths[item] = Vectors.normalize(factorsIn(items.vector(item)));
        }
        return Optional.of(
                items
                        .best(List.of(new ItemVectors.Query(vector, allowing(IntSet.of(own)))), count, lengths)
                        .get(0)
                        .stream()
                        .map(hit -> new Predictor.Recommendation(items.name(hit.item()), hit.score()))
                        .toList());
    }

    private float[] factorsIn(float[] vector) {
        vector[0] = isOfTowers() ? vector[0] : 0;
        return vector;
    }
}
