package dev.flinkps.ml.learn;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.Scorer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.LongStream;

/**
 * Scores examples with a model's values: a {@link Model#view saved model}, a published version, or pulled rows. It gives what
 * the {@link ModelKind} predicts. Keys that training never saw count for nothing. Threads may share it.
 */
public final class Predictor implements Scorer<SparseExample, Float> {
    private static final long serialVersionUID = 1L;

    /** An item with the rating that a user is expected to give it. */
    public record Recommendation(String item, float rating) {}

    final ModelKind kind;
    final Formula formula;

    Predictor(ModelKind kind, Formula formula) {
        this.kind = kind;
        this.formula = formula;
    }

    /** For a model or a version from {@code flink-ps train}, or one that was saved with {@link Learner#properties}. */
    public static Predictor of(Map<String, String> properties) {
        String kind = properties.get("--model");
        if (kind == null) {
            throw new BadInputException(
                    "The model does not say of what kind it is. If a Learner trained it, save it with learner.properties().forEach(server::property). Read that of your own Worker with Model.open.");
        }
        try {
            Learner learner = Learner.of(ModelKind.valueOf(kind.toUpperCase(Locale.ROOT)))
                    .withRank(Integer.parseInt(properties.getOrDefault("--rank", "1")));
            return learner.withClasses(RecordFormat.libSvm()
                            .with("classes", properties.getOrDefault("--classes", "0,1"))
                            .classes()
                            .size())
                    .predictor();
        } catch (IllegalArgumentException e) {
            throw new BadInputException("The model is of a kind that this release cannot score with: " + kind + ".", e);
        }
    }

    public ModelKind kind() {
        return kind;
    }

    /** The model's tables, as {@link #pulling} wants them. */
    public List<ParameterTable> tables() {
        return formula.tables();
    }

    @Override
    public Float score(SparseExample example, ModelView model) {
        return (float) formula.prediction(scores(example, model));
    }

    /** The probability of each class, for a model that {@link ModelKind#hasLogLoss has them}. */
    public double[] probabilities(SparseExample example, ModelView model) {
        if (!kind.hasLogLoss()) {
            throw new BadInputException("A model of the kind " + kind + " has no probabilities.");
        }
        double[] scores = scores(example, model);
        return kind == ModelKind.SOFTMAX
                ? Arrays.stream(scores).map(StrictMath::exp).toArray()
                : new double[] {1 - formula.prediction(scores), formula.prediction(scores)};
    }

    /** The best {@code count} of the candidates for a user, best first. They are ranked before ratings are cut to their range. */
    public List<Recommendation> recommend(String user, Iterable<String> candidates, int count, ModelView model) {
        if (kind != ModelKind.MF) {
            throw new BadInputException("Only matrix factorization recommends, and this model is "
                    + kind.name().toLowerCase(Locale.ROOT) + ".");
        }
        record Ranked(double score, Recommendation item) {}
        Comparator<Ranked> worstFirst = Comparator.comparingDouble(Ranked::score)
                .thenComparing(ranked -> ranked.item.item, Comparator.reverseOrder());
        PriorityQueue<Ranked> best = new PriorityQueue<>(worstFirst);
        for (String item : candidates) {
            double[] scores = scores(Ratings.of(user, item, Float.NaN), model);
            best.add(new Ranked(
                    scores[MatrixFactorization.UNCUT], new Recommendation(item, (float) formula.prediction(scores))));
            if (best.size() > count) {
                best.remove();
            }
        }
        return best.stream().sorted(worstFirst.reversed()).map(Ranked::item).toList();
    }

    /** Starts to judge a model on labelled examples. */
    public Evaluation evaluation(ModelView model) {
        return new Evaluation(this, model);
    }

    double[] scores(SparseExample example, ModelView model) {
        List<ParameterTable> tables = formula.tables();
        ViewedRows[] rows = new ViewedRows[tables.size()];
        Arrays.setAll(rows, table -> new ViewedRows(tables.get(table), model));
        formula.request(List.of(example), (table, keys) -> {
            for (ViewedRows viewed : rows) {
                if (viewed.table.name().equals(table.name())) {
                    viewed.add(keys);
                }
            }
        });
        double[] scores = new double[formula.scores()];
        formula.score(example, rows, 0, scores);
        return scores;
    }

    /** Reads each row once, however often a formula asks for its values. */
    private static final class ViewedRows implements Rows {
        final ParameterTable table;
        private final ModelView model;
        private long[] keys = {};
        private float[] values = {};

        ViewedRows(ParameterTable table, ModelView model) {
            this.table = table;
            this.model = model;
        }

        void add(long[] more) {
            keys = keys.length == 0
                    ? more
                    : LongStream.concat(Arrays.stream(keys), Arrays.stream(more))
                            .toArray();
            values = new float[keys.length * table.width()];
            model.read(table.name(), keys, table.width(), values);
        }

        @Override
        public float value(int position, int column) {
            return values[position * table.width() + column];
        }

        @Override
        public void push(int position, int column, float value) {
            throw new UnsupportedOperationException("scoring pushes nothing");
        }

        @Override
        public int positionOf(long key) {
            return LongArrayList.wrap(keys).indexOf(key);
        }
    }
}
