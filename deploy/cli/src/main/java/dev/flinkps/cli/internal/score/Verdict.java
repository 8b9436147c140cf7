package dev.flinkps.cli.internal.score;

import static dev.flinkps.ml.spec.ColumnSettings.MISSING;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.cli.internal.report.ModelSummary;
import dev.flinkps.cli.internal.report.Scores;
import dev.flinkps.cli.internal.report.UnknownValues;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.internal.input.FormatChoice;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.learn.RankingEvaluation;
import dev.flinkps.ml.learn.ScoredBatch;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One model's figures on some data, as the fields of a result. */
final class Verdict {
    private static final int MOST_VALUES = 10_000;
    private static final Pattern USER = Pattern.compile("(user|customer|member)[ _.-]?(id)?|uid");

    private record Judged(List<SparseExample> examples, ScoredBatch scores) {}

    private final ServedModel.Loaded model;
    private final Predictor predictor;
    private final Scores scores;
    private boolean weighted;
    private final Groups values = new Groups();
    private final Groups users = new Groups();

    /** The predictor has one head. */
    Verdict(ServedModel.Loaded model, Predictor predictor) {
        this.model = model;
        this.predictor = predictor;
        scores = new Scores(predictor.kind());
    }

    private RecordFormat formatOf(DataFiles data, boolean weighs) throws IOException {
        RecordFormat format = data.formatFor(model.spec())
                .withoutFeatureValues()
                .withLabels(predictor.kind().isBinary() && predictor.heads().isEmpty() ? Labels.BINARY : Labels.NUMBER);
        return weighs ? format : format.withOptionalWeights();
    }

    /** Two towers rank all items but those that a user had in the training files, if those are at hand. */
    Map<String, Object> ofRanking(DataFiles data, @Nullable String history, int top) throws IOException {
        RankingEvaluation ranking = new RankingEvaluation(predictor, model.values());
        model.rolledForward(data.open(formatOf(data, false)), data.warnings()).forEach(ranking::addTest);
        Interactions.of(
                        history,
                        FormatChoice.withMissing(
                                model.spec(), data.spec().find(MISSING).orElse(List.of())))
                .forEach(ranking::addTraining);
        return ModelSummary.figuresOf(ranking.at(top), "", top);
    }

    /**
     * Empty if the data has no label for the head.
     *
     * @param weighs whether the data must have its weight's column
     */
    Map<String, Object> of(DataFiles data, @Nullable String by, @Nullable String per, boolean weighs)
            throws IOException {
        RecordFormat format = formatOf(data, weighs);
        String user = per != null || !predictor.kind().isBinary()
                ? per
                : format.fields().stream()
                        .map(RecordFormat.Field::name)
                        .filter(USER.asMatchPredicate())
                        .findFirst()
                        .orElse(null);
        Require.that(user == null || predictor.kind().isBinary(), "--auc-per needs labels that are 1 and 0.");
        boolean ofRatings = predictor.kind().takesRatings();
        Require.that(!ofRatings || by == null || by.matches("user|item"), "For mf, --by takes user or item.");
        ExampleFiles plain = data.open(
                ofRatings
                        ? format
                        : format.withCells(
                                Stream.of(by, user).filter(Objects::nonNull).toList()));
        plain.reviewColumns(data.warnings());
        ExampleFiles files = model.rolledForward(plain, data.warnings());
        UnknownValues unknown = new UnknownValues(predictor, model.values(), model.spec());
        long badLines = files.mapBatches(batch -> new Judged(batch, predictor.judge(batch, model.values())), judged -> {
            for (int at = 0; at < judged.examples.size(); at++) {
                SparseExample example = judged.examples.get(at);
                if (Float.isNaN(judged.scores.label(at))) {
                    continue;
                }
                scores.add(judged.scores, at, example.weight());
                unknown.add(example);
                weighted |= example.weight() != 1;
                if (by != null) {
                    values.add(
                            ofRatings
                                    ? example.id().split("\t", 2)[by.equals("user") ? 0 : 1]
                                    : example.cells().get(0));
                    Require.that(
                            values.size() <= MOST_VALUES,
                            "The column of --by has more than the limit of " + MOST_VALUES + " values.");
                }
                if (user != null) {
                    users.add(example.cells().get(example.cells().size() - 1));
                }
            }
        });
        if (scores.isEmpty()) {
            return Map.of();
        }
        unknown.report(data.path(), data.warnings());
        Require.that(!values.areAllMissing(), "--by: " + data.path() + " has no value in a column \"" + by + "\".");
        Require.that(
                per == null || !users.areAllMissing(),
                "--auc-per: " + data.path() + " has no value in a column \"" + per + "\".");
        if (!weighted && model.spec().has(WEIGHT)) {
            data.warnings()
                    .accept("The model was trained with --weight "
                            + model.spec().get(WEIGHT) + ", but in " + data.path() + " each example counts once.");
        }
        int[] all = scores.inOrder();
        Require.that(scores.weight(all) > 0, "Each example in " + data.path() + " has a weight of 0.");
        Map<String, Object> result = figuresOf(all);
        if (badLines > 0) {
            result.put("bad_lines", badLines);
        }
        if (by != null) {
            Map<String, Map<String, Object>> parts = new LinkedHashMap<>();
            values.split(all).forEach((value, rows) -> parts.put(value, figuresOf(rows)));
            result.put("by", parts);
        }
        return result;
    }

    private Map<String, Object> figuresOf(int[] rows) {
        Map<String, Object> result = new LinkedHashMap<>(Map.of("examples", rows.length));
        if (weighted) {
            result.put("weight", scores.weight(rows));
        }
        result.putAll(scores.figures(rows));
        if (users.size() > 0) {
            putUserAuc(rows, result);
        }
        result.values().removeIf(value -> value instanceof Double number && !Double.isFinite(number));
        List<Scores.Band> calibration = scores.calibration(rows);
        if (!calibration.isEmpty()) {
            result.put("calibration", calibration);
        }
        return result;
    }

    /** The mean of each user's own AUC, by the weight of their examples. A user with only one class has none. */
    private void putUserAuc(int[] rows, Map<String, Object> result) {
        double sum = 0;
        double weight = 0;
        int count = 0;
        for (IntArrayList part : users.partsOf(rows)) {
            int[] own = part.toIntArray();
            double auc = scores.auc(own);
            if (!Double.isNaN(auc)) {
                sum += auc * scores.weight(own);
                weight += scores.weight(own);
                count++;
            }
        }
        result.put("user_auc", sum / weight);
        result.put("users", count);
    }
}
