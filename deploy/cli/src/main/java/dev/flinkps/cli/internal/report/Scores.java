package dev.flinkps.cli.internal.report;

import dev.flinkps.ml.internal.quality.Auc;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ScoredBatch;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.floats.FloatArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** A model's scores of labelled examples, and the figures that judge them. All figures count each example by its weight. */
public final class Scores {
    private static final int BANDS = 10;

    /** Examples whose scores lie together. */
    public record Band(long examples, double predicted, double actual) {}

    private final ModelKind kind;
    /** What ranks the examples. Where labels are 1 and 0 it is the margin, since large margins all round to a probability of 1. */
    private final FloatArrayList ranks = new FloatArrayList();

    private final FloatArrayList predictions = new FloatArrayList();
    private final FloatArrayList labels = new FloatArrayList();
    private final FloatArrayList weights = new FloatArrayList();
    private final FloatArrayList losses = new FloatArrayList();

    public Scores(ModelKind kind) {
        this.kind = kind;
    }

    public void add(ScoredBatch batch, int example, float weight) {
        ranks.add(kind.isBinary() ? batch.margin(example) : batch.prediction(example));
        predictions.add(batch.prediction(example));
        labels.add(batch.label(example));
        weights.add(weight);
        losses.add(batch.loss(example));
    }

    public boolean isEmpty() {
        return ranks.isEmpty();
    }

    /** The numbers of all examples, from the lowest score to the highest. The other methods take such an order, or a part of it. */
    public int[] inOrder() {
        int[] order = IntStream.range(0, ranks.size()).toArray();
        FloatArrays.radixSortIndirect(order, Arrays.copyOf(ranks.elements(), order.length), true);
        return order;
    }

    public double weight(int[] rows) {
        return Arrays.stream(rows).mapToDouble(weights::getFloat).sum();
    }

    private double mean(int[] rows, IntToDoubleFunction value) {
        return Arrays.stream(rows)
                        .mapToDouble(row -> weights.getFloat(row) * value.applyAsDouble(row))
                        .sum()
                / weight(rows);
    }

    /** By their names in a result. Each loss stands beside that of the best constant prediction for these examples. */
    public Map<String, Double> figures(int[] rows) {
        Map<String, Double> figures = new LinkedHashMap<>();
        double loss = mean(rows, losses::getFloat);
        double label = mean(rows, labels::getFloat);
        if (kind.isRegression()) {
            figures.put("rmse", Math.sqrt(loss));
            figures.put("constant_rmse", Math.sqrt(mean(rows, row -> Math.pow(labels.getFloat(row) - label, 2))));
            figures.put("mae", mean(rows, row -> Math.abs((double) predictions.getFloat(row) - labels.getFloat(row))));
        } else if (kind.hasLogLoss()) {
            figures.put("logloss", loss);
            figures.put("constant_logloss", entropy(rows));
        } else {
            figures.put("hinge_loss", loss);
        }
        if (kind.isBinary()) {
            figures.put("auc", auc(rows));
        }
        if (kind.hasClasses()) {
            figures.put("accuracy", mean(rows, row -> classOf(row) == labels.getFloat(row) ? 1 : 0));
        }
        if (hasMeans()) {
            figures.put("mean_score", mean(rows, predictions::getFloat));
            figures.put("mean_label", label);
        }
        return figures;
    }

    private boolean hasMeans() {
        return kind.isRegression() || kind.predictsClicks();
    }

    private float classOf(int row) {
        float prediction = predictions.getFloat(row);
        return !kind.isBinary() ? prediction : prediction > 0.5 ? 1 : 0;
    }

    private double entropy(int[] rows) {
        Map<Float, Double> ofClass = new HashMap<>();
        Arrays.stream(rows)
                .forEach(row -> ofClass.merge(labels.getFloat(row), (double) weights.getFloat(row), Double::sum));
        double all = weight(rows);
        return ofClass.values().stream()
                .mapToDouble(weight -> weight == 0 ? 0 : weight / all * Math.log(all / weight))
                .sum();
    }

    /** Ties count as half. NaN without both classes. */
    public double auc(int[] rows) {
        Auc auc = new Auc();
        for (int row : rows) {
            auc.add(ranks.getFloat(row), labels.getFloat(row) > 0, weights.getFloat(row));
        }
        return auc.value();
    }

    /** Up to ten bands of about equal size. Equal scores stay in one. None for a model that predicts only classes. */
    public List<Band> calibration(int[] rows) {
        List<Band> bands = new ArrayList<>();
        for (int band = 1, from = 0; hasMeans() && band <= BANDS; band++) {
            int to = (int) ((long) rows.length * band / BANDS);
            while (to > from
                    && to < rows.length
                    && predictions.getFloat(rows[to]) == predictions.getFloat(rows[to - 1])) {
                to++;
            }
            if (to > from) {
                int[] part = Arrays.copyOfRange(rows, from, to);
                if (weight(part) > 0) {
                    bands.add(new Band(part.length, mean(part, predictions::getFloat), mean(part, labels::getFloat)));
                }
                from = to;
            }
        }
        return bands;
    }

    /** The share of the positives above each of about a hundred thresholds, against that of the negatives. None unless labels are 1 and 0. */
    List<Plot.Point> roc(int[] rows) {
        if (!kind.isBinary() || Double.isNaN(auc(rows))) {
            return List.of();
        }
        List<Plot.Point> points = new ArrayList<>();
        double all = weight(rows);
        double positives = all * mean(rows, labels::getFloat);
        double[] above = new double[2];
        for (int at = rows.length; at >= 0; at--) {
            if (at == rows.length || at % Math.max(1, rows.length / 100) == 0) {
                points.add(new Plot.Point(above[0] / (all - positives), above[1] / positives));
            }
            if (at > 0) {
                above[labels.getFloat(rows[at - 1]) > 0 ? 1 : 0] += weights.getFloat(rows[at - 1]);
            }
        }
        return points;
    }
}
