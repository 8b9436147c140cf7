package dev.flinkps.ml.internal.design;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.formulas.EmbeddingFormula;
import dev.flinkps.ml.internal.formulas.Fields;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.Inputs;
import dev.flinkps.ml.internal.formulas.Outputs;
import dev.flinkps.ml.internal.formulas.TowerFormula;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.updates.DampedEmbeddings;
import dev.flinkps.ml.internal.updates.LabelMoments;
import dev.flinkps.ml.internal.updates.NetAdam;
import dev.flinkps.ml.internal.updates.RandomStart;
import dev.flinkps.ml.internal.updates.RowAdagrad;
import dev.flinkps.ml.internal.updates.Steps;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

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
        // In a sum over a history, the random starts of rare items would drown what the others have learned.
        boolean hasHistory = shape.sharing().stream().anyMatch(shared -> shared.length() > 0);
        double spread = hasHistory ? SPREAD : TOWER_SPREAD;
        // The sides need other random values, where a user and an item have the same key.
        List<ParameterTable> tables = new ArrayList<>(List.of(
                embeddings("users", 0, rank, spread, seed),
                embeddings("items", 0, rank, spread, ~seed),
                parts.tableSettings().apply(ParameterTable.sparse("counts", 1)),
                ParameterTable.sparse("total", 1)));
        if (hasHistory) {
            tables.add(ParameterTable.sparse("places", 1).updatedBy(update(1, false)));
        }
        for (RecordFormat.Sharing shared : shape.sharing()) {
            if (shared.length() > 0
                    ? !shape.fields().contains(shared.field())
                            || !shape.itemFields().contains(shared.owner())
                    : !shape.fields().contains(shared.owner())
                            && !shape.itemFields().contains(shared.owner())) {
                throw new BadInputException(
                        "In two towers, a history is the user's and has the embeddings of one of the item's columns. Any column whose embeddings are shared must be in a tower.");
            }
        }
        if (shape.fields().stream().anyMatch(shape.itemFields()::contains)) {
            throw new BadInputException("A field cannot be both the user's and the item's.");
        }
        return new TowerFormula(
                tables.stream().map(parts::revertible).toList(),
                List.of(new Fields(shape.fields()), new Fields(shape.itemFields())),
                shape.sharing(),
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
        Map<String, ParameterTable> smaller = formula(shape.upTo(fields), parts::revertible).tables().stream()
                .collect(Collectors.toMap(ParameterTable::name, table -> table));
        return formula(
                shape,
                table -> smaller.containsKey(table.name())
                        ? parts.revertible(table).grownFrom(requireNonNull(smaller.get(table.name())))
                        : parts.revertible(table));
    }

    private static BadInputException cannotGrow() {
        return new BadInputException(
                "Only FFM and the built-in nets can have earlier fields, and no more than they have now.");
    }

    /** The last step applies to every table. */
    private Formula formula(Architecture shape, UnaryOperator<ParameterTable> last) {
        shape.check(body, rank);
        Net net = shape.net(body);
        Inputs inputs = shape.inputs(body, rank);
        Outputs outputs = shape.outputs();
        int margins = outputs.margins();
        List<ParameterTable> tables = new ArrayList<>();
        inputs.widths()
                .forEach(width -> tables.add(embeddings(
                        Formula.WEIGHTS + (tables.isEmpty() ? "" : "." + width), margins, width, SPREAD, seed)));
        int netOutputs = net == null ? 0 : outputsOf(net, inputs, margins);
        List<ParameterTable> tensors =
                new ArrayList<>(net == null ? List.of() : net.tensors(inputs.slots(), inputs.width()));
        int netTensors = tensors.size();
        tensors.addAll(inputs.tensors());
        if (EmbeddingFormula.hasGains(outputs, inputs)) {
            tensors.add(
                    ParameterTable.dense(EmbeddingFormula.GAINS, 1, margins).initializedBy(Initializer.constant(1)));
        }
        tensors.forEach(
                tensor -> tables.add(tensor.updatedBy(new NetAdam((float) netRateOf(tensor), parts.isDamped()))));
        if (outputs.hasMoments()) {
            tables.add(LabelMoments.table(parts.isDamped()));
        }
        tables.add(ParameterTable.sparse(Formula.BIAS, margins).updatedBy(update(margins, false)));
        return new EmbeddingFormula(
                tables.stream().map(last).toList(),
                outputs,
                inputs,
                body.has(Body.Trait.PAIRS),
                net,
                netTensors,
                netOutputs,
                steps.l2(),
                parts.isDamped());
    }

    private static int outputsOf(Net net, Inputs inputs, int margins) {
        int outputs = net.outputs(inputs.slots(), inputs.width());
        if (outputs != 1 && outputs != margins) {
            throw new BadInputException("The net must give one number for an example"
                    + (margins > 1 ? ", or one for each of the heads' " + margins + " margins" : "") + ", but it gives "
                    + outputs + ".");
        }
        return outputs;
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
                    weights,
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
                        .updatedBy(
                                width == 0
                                        ? update(weights, false)
                                        : new RandomStart(update(weights, true), weights, spread, itsSeed)));
    }
}
