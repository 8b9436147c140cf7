package dev.flinkps.ml.learn;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.formulas.Explainer;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.HeadOutput;
import dev.flinkps.ml.internal.formulas.Readout;
import dev.flinkps.ml.internal.formulas.ViewedRows;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.training.ShiftedRows;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.Scorer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Scores examples with a model's values: a {@link Model#view saved model}, a published version, or pulled rows. It gives what
 * the {@link ModelKind} predicts. Keys that training never saw count for nothing. Threads may share it.
 *
 * <p>A model with several heads has no single score. Ask for {@link #scoreHeads}, or for the predictor of one {@link #head}.
 */
public final class Predictor implements Scorer<SparseExample, Float> {
    private static final long serialVersionUID = 1L;

    /** The examples whose rows are in memory at a time. Where rows are narrow there are more, so that more of their cells repeat. */
    static final int BATCH_SIZE = 256;

    private static final int EXAMPLES_TIMES_WIDTH = 4096;

    /** An item with the rating that a user is expected to give it, or for two towers their cosine. */
    public record Recommendation(String item, float rating) {}

    final ModelKind kind;
    final Formula formula;
    private final ModelShape shape;

    /** The number of the head that it scores, or -1 while there are several. */
    private final int head;

    Predictor(ModelShape shape, Formula formula) {
        this(shape, formula, shape.heads().size() > 1 ? -1 : 0);
    }

    private Predictor(ModelShape shape, Formula formula, int head) {
        this.shape = shape;
        this.formula = formula;
        this.head = head;
        kind = head > 0 ? shape.kindOf(shape.heads().get(head)) : shape.kind();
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
                spec.text(MODEL).flatMap(ModelKind::named).isPresent(),
                "The model is of a kind that this release cannot score with: "
                        + spec.text(MODEL).orElse("") + ".");
        return Learner.of(spec.only(ModelShape.SETTINGS)).predictor();
    }

    /** For a head, the kind of model whose predictions are like its own. With several, that of the first. */
    public ModelKind kind() {
        return kind;
    }

    /** The kind that the spec names. */
    public ModelKind model() {
        return shape.spec().get(MODEL);
    }

    /** The names of the heads that it scores, in their order. None for a model whose only head has no name. */
    public List<String> heads() {
        List<String> all = shape.heads().stream().map(HeadSpec::name).toList();
        return head < 0 || all.isEmpty()
                ? shape.liveHeads().stream().map(HeadSpec::name).toList()
                : List.of(all.get(head));
    }

    public boolean hasSeveralHeads() {
        return head < 0;
    }

    /** Scores and judges by one head alone. Case does not count in its name. */
    public Predictor head(String name) {
        List<String> all = shape.heads().stream().map(HeadSpec::name).toList();
        return IntStream.range(0, all.size())
                .filter(number -> all.get(number).equalsIgnoreCase(name)
                        && !shape.heads().get(number).isDropped())
                .mapToObj(number -> new Predictor(shape, formula, number))
                .findAny()
                .orElseThrow(() -> new BadInputException("The model has no head \"" + name + "\""
                        + (all.isEmpty()
                                ? ", since its only one has no name."
                                : ", only "
                                        + shape.liveHeads().stream()
                                                .map(HeadSpec::name)
                                                .toList() + ".")));
    }

    /** One predictor for each of several heads, and otherwise this one. */
    public List<Predictor> byHead() {
        return head < 0 ? heads().stream().map(this::head).toList() : List.of(this);
    }

    /** The labels that its predictions 0, 1 and so on stand for. None unless it predicts one of several classes. */
    public List<String> classes() {
        return head < 0 ? List.of() : shape.classesOf(head);
    }

    /** An example's label for this head. */
    public float labelOf(SparseExample example) {
        return example.label(Math.max(0, head));
    }

    Readout readout() {
        if (head < 0) {
            throw new BadInputException(
                    "The model has the heads " + heads() + ", and so no single score. Name one of them.");
        }
        return formula.heads().isEmpty() ? formula : formula.heads().get(head);
    }

    /** For the library's own search. The result is internal, and may change with any release. */
    public Formula formula() {
        return formula;
    }

    /** The model's tables, as {@link #pulling} wants them. */
    public List<ParameterTable> tables() {
        return formula.tables();
    }

    @Override
    public Float score(SparseExample example, ModelView model) {
        return (float) readout().prediction(scores(example, model));
    }

    /** What {@link #score} gives for each example. It is several times faster, since a net and each cell that comes again are read once. */
    public float[] scoreAll(List<SparseExample> examples, ModelView model) {
        return predictions(scores(examples, model));
    }

    /** What {@link #scoreAll} gives for each of {@link #byHead}, in about the time of one. */
    public float[][] scoreHeads(List<SparseExample> examples, ModelView model) {
        double[][] scores = scores(examples, model);
        return byHead().stream().map(one -> one.predictions(scores)).toArray(float[][]::new);
    }

    private float[] predictions(double[][] scores) {
        Readout readout = readout();
        float[] predictions = new float[scores.length];
        for (int at = 0; at < scores.length; at++) {
            predictions[at] = (float) readout.prediction(scores[at]);
        }
        return predictions;
    }

    /** The probability of each class, for a model that {@link ModelKind#hasLogLoss has them}. */
    public double[] probabilities(SparseExample example, ModelView model) {
        if (!kind.hasLogLoss()) {
            throw new BadInputException("A model of the kind " + kind + " has no probabilities.");
        }
        double[] scores = scores(example, model);
        if (readout() instanceof HeadOutput named) {
            return named.probabilities(scores);
        }
        return kind.hasManyClasses()
                ? Arrays.stream(scores).map(StrictMath::exp).toArray()
                : new double[] {1 - formula.prediction(scores), formula.prediction(scores)};
    }

    /** Starts to judge a model on labelled examples. */
    public Evaluation evaluation(ModelView model) {
        if (kind.retrieves()) {
            throw new BadInputException("Two towers have no loss for a single example. Use a RankingEvaluation.");
        }
        var unused = readout();
        return new Evaluation(this, model);
    }

    /** Why an example has its score. For names, read it {@code withNames}. */
    public Explanation explain(SparseExample example, ModelView model) {
        var unused = readout();
        Explainer explainer = Explainer.of(
                formula,
                example,
                model,
                head,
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

    /** Each example's prediction, and the loss of each that has a label. With several heads, the result has a batch for each. */
    public ScoredBatch judge(List<SparseExample> examples, ModelView model) {
        double[][] scores = scores(examples, model);
        ScoredBatch.Builder judged = new ScoredBatch.Builder();
        for (Predictor one : byHead()) {
            one.judge(examples, scores, head < 0 ? judged.head(one.heads().get(0)) : judged);
        }
        return judged.build();
    }

    private void judge(List<SparseExample> examples, double[][] scores, ScoredBatch.Builder judged) {
        Readout readout = readout();
        for (int at = 0; at < scores.length; at++) {
            float label = labelOf(examples.get(at));
            judged.add(
                    examples.get(at).id(),
                    readout.prediction(scores[at]),
                    label,
                    kind.isBinary() ? readout.margin(scores[at]) : Double.NaN,
                    Float.isNaN(label) ? Double.NaN : readout.loss(scores[at], label),
                    Float.isNaN(label) ? Float.NaN : kind.head().hit(readout, scores[at], label));
        }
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

    /** For the library's own jobs: the mean of each margin's score over some examples, if the bias were higher by so much. */
    public double[] meanScores(List<SparseExample> examples, ModelView model, float[] shift) {
        ColumnBatch batch = ColumnBatch.of(examples);
        Rows[] rows = Arrays.stream(ViewedRows.of(formula, batch, model)).toArray(Rows[]::new);
        rows[rows.length - 1] = new ShiftedRows(rows[rows.length - 1], shift);
        try (Formula.Pass pass = formula.open()) {
            double[][] scores = pass.score(batch, rows);
            return IntStream.range(0, Math.min(shift.length, scores[0].length))
                    .mapToDouble(margin -> Arrays.stream(scores)
                            .mapToDouble(own -> own[margin])
                            .average()
                            .orElseThrow())
                    .toArray();
        }
    }

    double[] scores(SparseExample example, ModelView model) {
        return scores(List.of(example), model)[0];
    }

    double[][] scores(List<SparseExample> examples, ModelView model) {
        double[][] scores = new double[examples.size()][];
        ColumnBatch batch = new ColumnBatch();
        try (Formula.Pass pass = formula.open()) {
            int size =
                    Math.max(BATCH_SIZE, EXAMPLES_TIMES_WIDTH / tables().get(0).width());
            for (int from = 0; from < scores.length; from += size) {
                batch.fill(examples.subList(from, Math.min(scores.length, from + size)));
                System.arraycopy(
                        pass.score(batch, ViewedRows.of(formula, batch, model)), 0, scores, from, batch.rows());
            }
        }
        return scores;
    }
}
