package dev.flinkps.ml.internal.design;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.formulas.EmbeddingFormula;
import dev.flinkps.ml.internal.formulas.Fields;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.TowerFormula;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.updates.DampedEmbeddings;
import dev.flinkps.ml.internal.updates.LabelMoments;
import dev.flinkps.ml.internal.updates.NetAdam;
import dev.flinkps.ml.internal.updates.RandomStart;
import dev.flinkps.ml.internal.updates.RowAdagrad;
import dev.flinkps.ml.internal.updates.Steps;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes the tables and the formula of a body with embeddings. */
final class EmbeddingAssembly {
    private static final double SPREAD = 0.01;
    private static final double TOWER_SPREAD = 0.05;
    private static final double FLOOR = 3;
    private static final double TOWER_FLOOR = 0.1;
    private static final double INPUTS_AT_FULL_RATE = 128;

    private final Assembly parts;
    private final Body body;
    private final Steps steps;
    private final int rank;
    private final long seed;

    EmbeddingAssembly(Assembly parts) {
        this.parts = parts;
        body = parts.body();
        steps = parts.steps();
        rank = parts.rank();
        seed = parts.seed();
    }

    Formula towers() {
        Architecture shape = parts.shape();
        shape.check(body, rank);
        if (parts.earlierFields() > 0) {
            throw cannotGrow();
        }
        // The sides need other random values, where a user and an item have the same key.
        Stream<ParameterTable> tables = Stream.of(
                embeddings("users", 0, rank, TOWER_SPREAD, seed),
                embeddings("items", 0, rank, TOWER_SPREAD, ~seed),
                parts.tableSettings().apply(ParameterTable.sparse("counts", 1)),
                ParameterTable.sparse("total", 1));
        if (shape.fields().stream().anyMatch(shape.itemFields()::contains)) {
            throw new BadInputException("A field cannot be both the user's and the item's.");
        }
        return new TowerFormula(
                tables.map(parts::revertible).toList(),
                List.of(new Fields(shape.fields()), new Fields(shape.itemFields())),
                steps.l2());
    }

    /** With earlier fields, a warm start fills its tables from a model that has only those. */
    Formula formula() {
        Architecture shape = parts.shape();
        int fields = parts.earlierFields();
        if (fields == 0) {
            return formula(shape, parts::revertible);
        }
        if (shape.own() != null || fields > shape.fields().size()) {
            throw cannotGrow();
        }
        Architecture earlier = new Architecture(
                shape.fields().subList(0, fields), shape.itemFields(), shape.hidden(), shape.crossLayers(), null);
        Map<String, ParameterTable> smaller = formula(earlier, parts::revertible).tables().stream()
                .collect(Collectors.toMap(ParameterTable::name, table -> table));
        return formula(shape, table -> parts.revertible(table).grownFrom(requireNonNull(smaller.get(table.name()))));
    }

    private static BadInputException cannotGrow() {
        return new BadInputException(
                "Only FFM and the built-in nets can have earlier fields, and no more than they have now.");
    }

    /** The last step applies to every table. */
    private Formula formula(Architecture shape, UnaryOperator<ParameterTable> last) {
        shape.check(body, rank);
        Net net = shape.net(body);
        List<ParameterTable> tables = new ArrayList<>(
                List.of(embeddings(Formula.WEIGHTS, 1, shape.embeddingWidth(body, rank), SPREAD, seed)));
        if (net != null) {
            net.tensors(shape.fields().size(), rank)
                    .forEach(tensor ->
                            tables.add(tensor.updatedBy(new NetAdam((float) netRateOf(tensor), parts.isDamped()))));
        }
        if (parts.head().isRegression()) {
            tables.add(LabelMoments.table(parts.isDamped()));
        }
        tables.add(ParameterTable.sparse(Formula.BIAS, 1).updatedBy(update(1, false)));
        return new EmbeddingFormula(
                tables.stream().map(last).toList(),
                parts.head().marginLoss(),
                new Fields(shape.fields()),
                body.has(Body.Trait.PAIRS),
                net,
                steps.l2(),
                parts.isDamped());
    }

    /** All weights of a unit step at once, so those of a unit with many inputs take shorter steps. */
    private double netRateOf(ParameterTable tensor) {
        List<Integer> extents = tensor.shape();
        double inputs = extents.get(extents.size() - 1);
        return parts.isDamped() ? steps.netRate() * Math.min(1, INPUTS_AT_FULL_RATE / inputs) : steps.netRate();
    }

    private UpdateFunction update(int weights, boolean hasEmbedding) {
        if (parts.isDamped()) {

            return new DampedEmbeddings(
                    steps.rate(),
                    hasEmbedding ? steps.factorRate() : 0,
                    FLOOR,
                    steps.factorRate() * steps.factorStep(),
                    steps.damping());
        }
        return steps.rule() == Steps.Rule.ADAGRAD
                ? new RowAdagrad(steps.rate(), weights, parts.head() == Head.RETRIEVAL ? TOWER_FLOOR : FLOOR)
                : steps.update(0, 0);
    }

    private ParameterTable embeddings(String name, int weights, int width, double spread, long itsSeed) {
        return parts.tableSettings()
                .apply(ParameterTable.sparse(name, weights + width)
                        .updatedBy(new RandomStart(update(weights, true), weights, spread, itsSeed)));
    }
}
