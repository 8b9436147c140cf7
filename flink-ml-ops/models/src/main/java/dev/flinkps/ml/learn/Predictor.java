package dev.flinkps.ml.learn;

import static dev.flinkps.ml.learn.ModelSettings.CROSS_LAYERS;
import static dev.flinkps.ml.learn.ModelSettings.FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.HIDDEN;
import static dev.flinkps.ml.learn.ModelSettings.ITEM_FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.NET;
import static dev.flinkps.ml.learn.ModelSettings.RANK;
import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.formulas.Explainer;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.ViewedRows;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.Scorer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Scores examples with a model's values: a {@link Model#view saved model}, a published version, or pulled rows. It gives what
 * the {@link ModelKind} predicts. Keys that training never saw count for nothing. Threads may share it.
 */
public final class Predictor implements Scorer<SparseExample, Float> {
    private static final long serialVersionUID = 1L;

    /** The examples whose rows are in memory at a time. */
    static final int BATCH_SIZE = 256;

    /** An item with the rating that a user is expected to give it, or for two towers their cosine. */
    public record Recommendation(String item, float rating) {}

    final ModelKind kind;
    final Formula formula;

    Predictor(ModelKind kind, Formula formula) {
        this.kind = kind;
        this.formula = formula;
    }

    /** For a model or a version from {@code flink-ps train}, or one that was saved with {@link Learner#properties}. */
    public static Predictor of(Map<String, String> properties) {
        return of(Spec.ofModel(properties));
    }

    /** Likewise, from the spec among those properties. */
    public static Predictor of(Spec spec) {
        Require.that(
                spec.has(MODEL),
                "The model does not say of what kind it is. If a Learner trained it, save it with server.properties(learner.properties()). Read that of your own Worker with Model.open.");
        Require.that(
                !spec.has(NET),
                "The model has a net of its own, a " + spec.text(NET).orElse("")
                        + ". Score it in Java, with the predictor of the Learner that trained it.");
        Require.that(
                spec.text(MODEL).flatMap(ModelKind::named).isPresent(),
                "The model is of a kind that this release cannot score with: "
                        + spec.text(MODEL).orElse("") + ".");
        return Learner.of(spec.only(List.of(MODEL, RANK, FIELDS, ITEM_FIELDS, HIDDEN, CROSS_LAYERS, CLASSES)))
                .predictor();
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

    /** What {@link #score} gives for each example. It is several times faster, since a net and each cell that comes again are read once. */
    public float[] scoreAll(List<SparseExample> examples, ModelView model) {
        double[][] scores = scores(examples, model);
        float[] predictions = new float[scores.length];
        for (int at = 0; at < scores.length; at++) {
            predictions[at] = (float) formula.prediction(scores[at]);
        }
        return predictions;
    }

    /** The probability of each class, for a model that {@link ModelKind#hasLogLoss has them}. */
    public double[] probabilities(SparseExample example, ModelView model) {
        if (!kind.hasLogLoss()) {
            throw new BadInputException("A model of the kind " + kind + " has no probabilities.");
        }
        double[] scores = scores(example, model);
        return kind.hasManyClasses()
                ? Arrays.stream(scores).map(StrictMath::exp).toArray()
                : new double[] {1 - formula.prediction(scores), formula.prediction(scores)};
    }

    /** Starts to judge a model on labelled examples. */
    public Evaluation evaluation(ModelView model) {
        if (kind.retrieves()) {
            throw new BadInputException("Two towers have no loss for a single example. Use a RankingEvaluation.");
        }
        return new Evaluation(this, model);
    }

    /** Why an example has its score. For names, read it {@code withNames}. */
    public Explanation explain(SparseExample example, ModelView model) {
        Explainer explainer = Explainer.of(
                formula,
                example,
                model,
                kind.hasManyClasses() ? score(example, model).intValue() : 0);
        Map<String, Double> named = new LinkedHashMap<>();
        for (int i = 0; i < example.size(); i++) {
            named.merge(nameOf(example, i), explainer.partOf(i), Double::sum);
        }
        return new Explanation(explainer.bias(), Collections.unmodifiableMap(named));
    }

    /** A feature's {@linkplain SparseExample#name name}, or for a rating such as user=42 and item=7. */
    public String nameOf(SparseExample example, int feature) {
        String[] pair = kind.takesRatings() ? example.id().split("\t", 2) : new String[0];
        return pair.length == 2 ? (feature == 0 ? "user=" : "item=") + pair[feature] : example.name(feature);
    }

    /** The table that has a feature's row. Empty if the model has no use for the feature. */
    public Optional<ParameterTable> tableOf(SparseExample example, int feature) {
        int table = formula.tableOf(example, feature);
        return table < 0 ? Optional.empty() : Optional.of(tables().get(table));
    }

    /** Each example's prediction, and the loss of each that has a label. */
    public ScoredBatch judge(List<SparseExample> examples, ModelView model) {
        double[][] scores = scores(examples, model);
        ScoredBatch.Builder judged = new ScoredBatch.Builder();
        for (int at = 0; at < scores.length; at++) {
            float label = examples.get(at).label();
            judged.add(
                    examples.get(at).id(),
                    formula.prediction(scores[at]),
                    label,
                    kind.isBinary() ? scores[at][0] : Double.NaN,
                    Float.isNaN(label) ? Double.NaN : formula.loss(scores[at], label),
                    Float.isNaN(label) ? Float.NaN : kind.head().hit(formula, scores[at], label));
        }
        return judged.build();
    }

    /** Names the rows that scoring these examples reads, so that only those need to be at hand. */
    public void request(List<SparseExample> examples, Request request) {
        formula.request(ColumnBatch.of(examples), request);
    }

    /** Whether the model has a row for one of an example's features, or else has no use for that feature. */
    public boolean knows(SparseExample example, int feature, ModelView model) {
        int table = formula.tableOf(example, feature);
        return table < 0 || model.has(tables().get(table).name(), example.key(feature));
    }

    double[] scores(SparseExample example, ModelView model) {
        return scores(List.of(example), model)[0];
    }

    double[][] scores(List<SparseExample> examples, ModelView model) {
        double[][] scores = new double[examples.size()][];
        ColumnBatch batch = new ColumnBatch();
        try (Formula.Pass pass = formula.open()) {
            for (int from = 0; from < scores.length; from += BATCH_SIZE) {
                batch.fill(examples.subList(from, Math.min(scores.length, from + BATCH_SIZE)));
                System.arraycopy(
                        pass.score(batch, ViewedRows.of(formula, batch, model)), 0, scores, from, batch.rows());
            }
        }
        return scores;
    }
}
