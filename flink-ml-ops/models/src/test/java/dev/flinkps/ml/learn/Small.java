package dev.flinkps.ml.learn;

import dev.flinkps.harness.Outcome;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.ModelView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** A small model of each kind, and data for it. */
final class Small {
    private Small() {}

    static Learner learner(ModelKind kind) {
        return learner(kind, Spec.EMPTY);
    }

    static Learner learner(ModelKind kind, Spec more) {
        Learner learner = Learner.of(more.with(ModelSettings.MODEL, kind))
                .withRank(3)
                .withClasses(4)
                .withHidden(List.of(5, 4));
        return kind == ModelKind.TWO_TOWER
                ? learner.withTowers(List.of(0), List.of(1, 2))
                : learner.withFields(List.of(0, 1, 2));
    }

    /** Two ids, a list of two names, and a number in a field that no net takes. */
    static List<SparseExample> examples(ModelKind kind, int count, long seed) {
        Random random = new Random(seed);
        return IntStream.range(0, count)
                .mapToObj(id -> {
                    int user = random.nextInt(5);
                    int item = random.nextInt(6);
                    float label = kind == ModelKind.TWO_TOWER ? 1 : (user + item) % (kind.isBinary() ? 2 : 4);
                    return (kind == ModelKind.MF
                                    ? Ratings.of("u" + user, "i" + item, label)
                                    : new SparseExample(
                                            label,
                                            new long[] {user, 10 + item, 20 + item % 2, 30 + item % 3, 40},
                                            new float[] {1, 1, 0.7f, 0.7f, 4 * random.nextFloat() - 2},
                                            new int[] {0, 1, 2, 2, 3}))
                            .withId("" + id);
                })
                .toList();
    }

    static ModelView viewOf(Outcome<?> run) {
        Map<String, Map<Long, float[]>> tables = new HashMap<>();
        return (table, key, column) -> {
            float[] row = tables.computeIfAbsent(table, run::rows).get(key);
            return row == null ? 0 : row[column];
        };
    }
}
