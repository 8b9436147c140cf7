package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.publish.ModelView;
import dev.flinkps.worker.Rows;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Splits one example's margin among its features. A weight's term goes to its feature, and each of two features gets half of their pair's
 * term, which is exact.  {@link EmbeddingExplainer} does so for models with embeddings.
 */
public final class Explainer {

    private final SparseExample example;
    private final ColumnBatch batch;
    private final Rows[] rows;

    /** The first table, by the example's features. */
    private final Rows ofFeatures;

    private final double[] parts;
    private double bias;

    private Explainer(Formula formula, SparseExample example, ModelView model) {
        this.example = example;
        batch = ColumnBatch.of(List.of(example));
        rows = ViewedRows.of(formula, batch, model);
        ofFeatures = new RowsByKey(rows[0], example::key);
        parts = new double[example.size()];
    }

    /** The column is that of the predicted class in softmax, and otherwise 0. The head is given by its number. */
    public static Explainer of(Formula formula, SparseExample example, ModelView model, int head, int column) {
        Explainer explainer = new Explainer(formula, example, model);
        int width = formula.tables().get(0).width();
        if (formula instanceof EmbeddingFormula embeddings) {
            explainer.bias = new EmbeddingExplainer(embeddings, explainer.batch, explainer.rows)
                    .split(head, column, explainer.parts);
        } else if (formula instanceof TowerFormula towers) {
            explainer.bias = explainer.towers(towers);
        } else if (formula instanceof MatrixFactorization) {
            explainer.bias = explainer.rating(width);
        } else {
            boolean hasPairs = formula instanceof FactorizationMachine;
            explainer.addWeights(column);
            for (int factor = 1; hasPairs && factor < width; factor++) {
                int own = factor;
                addPairs(explainer.parts, i -> (double) explainer.ofFeatures.value(i, own) * example.value(i));
            }
            explainer.bias = explainer.rows[1].value(0, column);
        }
        return explainer;
    }

    public double bias() {
        return bias;
    }

    public double partOf(int feature) {
        return parts[feature];
    }

    private void addWeights(int column) {
        for (int i = 0; i < parts.length; i++) {
            parts[i] += (double) ofFeatures.value(i, column) * example.value(i);
        }
    }

    /** Of one factor, of which the function gives each feature's term. */
    static void addPairs(double[] parts, IntToDoubleFunction term) {
        double[] terms = IntStream.range(0, parts.length).mapToDouble(term).toArray();
        double sum = Arrays.stream(terms).sum();
        for (int i = 0; i < parts.length; i++) {
            parts[i] += terms[i] * (sum - terms[i]) / 2;
        }
    }

    /** This and the next return the bias. */
    private double rating(int width) {
        double pair = 0;
        for (int column = 1; column < width; column++) {
            pair += (double) rows[0].value(0, column) * rows[1].value(0, column);
        }
        for (int side = 0; side < 2; side++) {
            parts[side] = rows[2].value(0, 1) * (rows[side].value(0, 0) + pair / 2);
        }
        return rows[2].value(0, 0);
    }

    private double towers(TowerFormula formula) {
        float[][] units = {
            formula.sumOf(batch, 0, TowerFormula.USERS, -1, rows), formula.sumOf(batch, 0, TowerFormula.ITEMS, -1, rows)
        };
        float[] lengths = {Vectors.normalize(units[0]), Vectors.normalize(units[1])};
        float[] row = new float[formula.rank()];
        int[] places = placesInExample(batch);
        for (int side : new int[] {TowerFormula.USERS, TowerFormula.ITEMS}) {
            formula.forEachFeature(batch, 0, side, (feature, table, place) -> {
                rows[table].read(rows[table].positionOf(batch.key(feature)), row);
                parts[places[feature]] = lengths[side] == 0
                        ? 0
                        : (double) formula.valueOf(batch, feature, place, rows)
                                * Vectors.dot(row, units[1 - side])
                                / lengths[side]
                                / 2;
            });
        }
        return 0;
    }

    /** For each feature of a batch of one example, its number in that example. A batch has them by their fields. */
    static int[] placesInExample(ColumnBatch batch) {
        SparseExample example = batch.example(0);
        return IntStream.range(0, example.size())
                .boxed()
                .sorted(Comparator.comparingInt(example::field))
                .mapToInt(place -> place)
                .toArray();
    }
}
