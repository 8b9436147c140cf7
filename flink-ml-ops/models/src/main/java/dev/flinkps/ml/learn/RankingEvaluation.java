package dev.flinkps.ml.learn;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.formulas.KnownUsers;
import dev.flinkps.ml.internal.vectors.Best;
import dev.flinkps.publish.ModelView;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.Long2ObjectRBTreeMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectSortedMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * Judges two towers by how high they rank the items that users went on to have, among all items but those that they had in training.
 * Add all test interactions first, and then those of training. It takes up to 50,000 users, and fewer among many items. They are picked by a hash, since the first users of a file are seldom like the others.
 */
public final class RankingEvaluation {
    private static final int MOST_USERS = 50_000;

    /** Among many items it takes fewer users, down to so many, to score no more than so many pairs. */
    private static final int FEWEST_USERS = 10_000;

    private static final long MOST_PAIRS = 5_000_000_000L;

    /**
     * Means over users, of the model and of a list of the most popular items.
     *
     * @param users those with a test item that is new to them
     */
    public record Result(int users, double recall, double ndcg, double popularRecall, double popularNdcg) {}

    private final Long2ObjectSortedMap<KnownUsers.User> tests = new Long2ObjectRBTreeMap<>(
            (one, other) -> Long.compare(HashCommon.murmurHash3(one), HashCommon.murmurHash3(other)));
    private final Recommender recommender;

    public RankingEvaluation(Predictor predictor, ModelView model) {
        if (!predictor.kind().retrieves()) {
            throw new BadInputException("Only two towers are judged by their ranking, and this model is "
                    + predictor.kind().id() + ".");
        }
        recommender = new Recommender(predictor, model, tests::containsKey);
    }

    public void addTest(SparseExample interaction) {
        Recommender.Item item = recommender.itemOf(interaction);
        OptionalLong user = recommender.userKey(interaction);
        if (item != null && interaction.label() > 0 && user.isPresent()) {
            tests.computeIfAbsent(user.getAsLong(), key -> new KnownUsers.User(interaction, new LongArrayList()))
                    .items()
                    .add(item.key);
            if (tests.size() > MOST_USERS) {
                tests.remove(tests.lastLongKey());
            }
        }
    }

    public void addTraining(SparseExample interaction) {
        recommender.add(interaction);
    }

    /** Recall is the share of a user's test items among the first {@code k}. NDCG also weighs each by 1 / log₂(1 + its place). */
    public Result at(int k) {
        List<KnownUsers.User> users = new ArrayList<>();
        List<LongSet> wanted = new ArrayList<>();
        long most = Math.max(FEWEST_USERS, MOST_PAIRS / Math.max(1, recommender.itemCount()));
        for (KnownUsers.User test : tests.values().stream().limit(most).toList()) {
            LongList had = recommender.users.find(test.example()).items();
            LongSet fresh = new LongOpenHashSet(test.items());
            had.forEach(fresh::remove);
            if (!fresh.isEmpty()) {
                users.add(new KnownUsers.User(test.example(), had));
                wanted.add(fresh);
            }
        }
        double[] ofModel = new double[2];
        double[] ofPopular = new double[2];
        recommender.forEach(users, k, (user, hits) -> {
            add(hits, wanted.get(user), k, ofModel);
            add(recommender.mostPopular(users.get(user), k), wanted.get(user), k, ofPopular);
        });
        int count = users.size();
        return new Result(count, ofModel[0] / count, ofModel[1] / count, ofPopular[0] / count, ofPopular[1] / count);
    }

    private static void add(List<Best.Hit<Recommender.Item>> hits, LongSet wanted, int k, double[] recallAndNdcg) {
        int[] places = IntStream.range(0, hits.size())
                .filter(place -> wanted.contains(hits.get(place).item().key))
                .toArray();
        recallAndNdcg[0] += (double) places.length / wanted.size();
        recallAndNdcg[1] += gainOf(Arrays.stream(places)) / gainOf(IntStream.range(0, Math.min(k, wanted.size())));
    }

    private static double gainOf(IntStream places) {
        return places.mapToDouble(place -> 1 / Math.log(place + 2)).sum();
    }
}
