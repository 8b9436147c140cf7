package dev.flinkps.ml.learn;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes the formula of a model with embeddings from a learner's settings.
 *
 *
 * @param ofIds applies the user's settings to a table that has a row for each id
 */
record EmbeddingModels(
        ModelKind kind,
        Architecture shape,
        int rank,
        Formulas.Steps steps,
        long seed,
        UnaryOperator<ParameterTable> ofIds) {
    private static final double SPREAD = 0.01;
    private static final double TOWER_SPREAD = 0.05;
    private static final double FLOOR = 3;
    private static final double TOWER_FLOOR = 0.1;
    private static final double INPUTS_AT_FULL_RATE = 128;

    /** The last step applies to every table. */
    Formula formula(UnaryOperator<ParameterTable> last) {
        shape.check(kind, rank);
        if (kind == ModelKind.TWO_TOWER) {
            // The sides need other random values, where a user and an item have the same key.
            Stream<ParameterTable> tables = Stream.of(
                    embeddings("users", 0, TOWER_SPREAD, seed),
                    embeddings("items", 0, TOWER_SPREAD, ~seed),
                    ofIds.apply(ParameterTable.sparse("counts", 1)),
                    ParameterTable.sparse("total", 1));
            if (shape.fields().stream().anyMatch(shape.itemFields()::contains)) {
                throw new BadInputException("A field cannot be both the user's and the item's.");
            }
            return new TowerFormula(
                    tables.map(last).toList(),
                    List.of(new Fields(shape.fields()), new Fields(shape.itemFields())),
                    steps.l2());
        }
        DenseNet net = shape.net(kind);
        List<ParameterTable> tables = new ArrayList<>(List.of(embeddings(Formula.WEIGHTS, 1, SPREAD, seed)));
        if (net != null) {
            net.tensors(shape.fields().size(), rank)
                    .forEach(
                            tensor -> tables.add(tensor.updatedBy(new NetAdam((float) netRateOf(tensor), isDamped()))));
        }
        if (kind.isRegression()) {
            tables.add(LabelMoments.table(isDamped()));
        }
        tables.add(ParameterTable.sparse(Formula.BIAS, 1).updatedBy(update(1, false)));
        return new EmbeddingFormula(
                tables.stream().map(last).toList(),
                kind.isRegression() ? Loss.SQUARED : Loss.LOGISTIC,
                new Fields(shape.fields()),
                kind.forClicks() == ModelKind.FM || kind.forClicks() == ModelKind.DEEPFM,
                net,
                steps.l2(),
                isDamped());
    }

    /** The formula whose tables a warm start fills from a model with only the first fields. */
    Formula grownFrom(int fields, UnaryOperator<ParameterTable> last) {
        if (shape.own() != null
                || kind == ModelKind.TWO_TOWER
                || fields > shape.fields().size()) {
            throw new BadInputException(
                    "Only FFM and the built-in nets can have earlier fields, and no more than they have now.");
        }
        Architecture earlier = new Architecture(
                shape.fields().subList(0, fields), shape.itemFields(), shape.hidden(), shape.crossLayers(), null);
        Map<String, ParameterTable> smaller = new EmbeddingModels(kind, earlier, rank, steps, seed, ofIds)
                .formula(last).tables().stream().collect(Collectors.toMap(ParameterTable::name, table -> table));
        return formula(table -> last.apply(table).grownFrom(requireNonNull(smaller.get(table.name()))));
    }

    private boolean isDamped() {
        return steps.damping() > 0;
    }

    /** All weights of a unit step at once, so those of a unit with many inputs take shorter steps. */
    private double netRateOf(ParameterTable tensor) {
        List<Integer> extents = tensor.shape();
        double inputs = extents.get(extents.size() - 1);
        return isDamped() ? steps.netRate() * Math.min(1, INPUTS_AT_FULL_RATE / inputs) : steps.netRate();
    }

    private UpdateFunction update(int weights, boolean hasEmbedding) {
        if (isDamped()) {

            return new DampedEmbeddings(
                    steps.rate(),
                    hasEmbedding ? steps.factorRate() : 0,
                    FLOOR,
                    steps.factorRate() * steps.factorStep(),
                    steps.damping());
        }
        return steps.custom() == null && steps.optimizer() == Optimizer.ADAGRAD
                ? new RowAdagrad(steps.rate(), weights, kind == ModelKind.TWO_TOWER ? TOWER_FLOOR : FLOOR)
                : steps.update(0, 0);
    }

    private ParameterTable embeddings(String name, int weights, double spread, long itsSeed) {
        return ofIds.apply(ParameterTable.sparse(name, weights + shape.embeddingWidth(kind, rank))
                .updatedBy(new RandomStart(update(weights, true), weights, spread, itsSeed)));
    }
}
