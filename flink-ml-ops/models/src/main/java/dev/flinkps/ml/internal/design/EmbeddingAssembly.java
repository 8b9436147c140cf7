package dev.flinkps.ml.internal.design;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.formulas.EmbeddingFormula;
import dev.flinkps.ml.internal.formulas.Fields;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.GrownTensor;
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

    /** A model that has grown has wider rows than it had, and its tensors in {@linkplain GrownTensor pieces}. */
    Formula formula() {
        Architecture shape = parts.shape();
        shape.check(body, rank);
        List<Architecture> stages = shape.stages();
        Net net = shape.net(body);
        Inputs inputs = shape.inputs(body, rank);
        Outputs outputs = shape.outputs();
        List<ParameterTable> rows = rowTablesOf(shape);
        if (stages.size() > 1) {
            Architecture before = stages.get(stages.size() - 2);
            List<ParameterTable> smaller = rowTablesOf(before);
            int margins = before.outputs().margins();
            for (int at = 0; at < rows.size(); at++) {
                rows.set(at, rows.get(at).grownFrom(smaller.get(at), margins, outputs.margins() - margins));
            }
        }
        List<List<ParameterTable>> tensorsOfStages =
                stages.stream().map(this::tensorsOf).toList();
        List<GrownTensor> tensors = tensorsOf(shape).stream()
                .map(tensor -> GrownTensor.of(
                        tensorsOfStages.stream()
                                .flatMap(List::stream)
                                .filter(earlier -> earlier.name().equals(tensor.name()))
                                .toList(),
                        !tensor.name().equals(EmbeddingFormula.GAINS),
                        piece -> parts.revertible(
                                piece.updatedBy(new NetAdam((float) netRateOf(tensor), parts.isDamped())))))
                .toList();
        List<ParameterTable> tables = new ArrayList<>(rows.subList(0, rows.size() - 1));
        tensors.forEach(tensor -> tables.addAll(tensor.pieces()));
        if (outputs.hasMoments()) {
            tables.add(parts.revertible(LabelMoments.table(parts.isDamped())));
        }
        tables.add(rows.get(rows.size() - 1));
        return new EmbeddingFormula(
                List.copyOf(tables),
                tensors,
                outputs,
                stages.get(0).outputs().heads().size(),
                inputs,
                body.has(Body.Trait.PAIRS),
                net,
                net == null ? 0 : net.tensors(inputs.slots(), inputs.width()).size(),
                net == null ? 0 : outputsOf(net, inputs, outputs.margins()),
                steps.l2(),
                parts.isDamped());
    }

    /** Those of the features, one for each rank, and then the bias. */
    private List<ParameterTable> rowTablesOf(Architecture shape) {
        int margins = shape.outputs().margins();
        List<ParameterTable> tables = new ArrayList<>();
        shape.inputs(body, rank)
                .widths()
                .forEach(width -> tables.add(embeddings(
                        Formula.WEIGHTS + (tables.isEmpty() ? "" : "." + width), margins, width, SPREAD, seed)));
        tables.add(ParameterTable.sparse(Formula.BIAS, margins).updatedBy(update(margins, false)));
        tables.replaceAll(parts::revertible);
        return tables;
    }

    private List<ParameterTable> tensorsOf(Architecture shape) {
        Net net = shape.net(body);
        Inputs inputs = shape.inputs(body, rank);
        List<ParameterTable> tensors =
                new ArrayList<>(net == null ? List.of() : net.tensors(inputs.slots(), inputs.width()));
        tensors.addAll(inputs.tensors());
        if (EmbeddingFormula.hasGains(shape.outputs(), inputs)) {
            tensors.add(ParameterTable.dense(
                            EmbeddingFormula.GAINS, 1, shape.outputs().margins())
                    .initializedBy(Initializer.constant(1)));
        }
        return tensors;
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
