package dev.flinkps.ml.internal.design;

import dev.flinkps.ml.internal.formulas.FactorizationMachine;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.HeadOutput;
import dev.flinkps.ml.internal.formulas.LinearFormula;
import dev.flinkps.ml.internal.formulas.Loss;
import dev.flinkps.ml.internal.formulas.MatrixFactorization;
import dev.flinkps.ml.internal.formulas.PassiveAggressive;
import dev.flinkps.ml.internal.formulas.SoftmaxFormula;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.updates.LabelOffset;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.ml.internal.updates.Steps;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Makes the tables and the formula of a body under a head, from a learner's settings. */
public record Assembly(
        Body body,
        Head head,
        Steps steps,
        Architecture shape,

        int rank,
        int classes,
        boolean scaled,
        boolean keepsBest,
        long seed,
        UnaryOperator<ParameterTable> tableSettings) {
    private static final double FM_SPREAD = 0.01;
    private static final double MF_SPREAD = 0.05;

    public Formula formula() {
        HeadOutput first = shape.outputs().heads().get(0);
        return first.name().isEmpty() && first.margins() == 1
                ? body.formula(this)
                : new EmbeddingAssembly(this).formula();
    }

    boolean isDamped() {
        return steps.damping() > 0;
    }

    ParameterTable revertible(ParameterTable table) {
        return keepsBest ? table.updatedBy(new Revertible(table.update())) : table;
    }

    private List<ParameterTable> tables(int width, UpdateFunction ofWeights, int biasWidth, UpdateFunction ofBias) {
        return List.of(
                revertible(tableSettings.apply(
                        ParameterTable.sparse(Formula.WEIGHTS, width).updatedBy(ofWeights))),
                revertible(ParameterTable.sparse(Formula.BIAS, biasWidth).updatedBy(ofBias)));
    }

    private List<ParameterTable> linearTables(int width) {
        UnaryOperator<UpdateFunction> scaling = update -> scaled ? new Scaled(update, 0, 0) : update;
        return tables(
                width, scaling.apply(steps.update(steps.l1(), steps.l2())), width, scaling.apply(steps.update(0, 0)));
    }

    private ParameterTable factors(String name) {
        Initializer random = Initializer.normal(MF_SPREAD);
        return tableSettings.apply(ParameterTable.sparse(name, 1 + rank)
                .updatedBy(steps.update(steps.l1(), 0))
                .initializedBy((key, column, bits) -> column == 0 ? 0 : random.value(key, column, bits)));
    }

    /** The head on a weight for each feature. */
    Formula onWeights() {
        return switch (head) {
            case BINARY -> linear();
            case NUMBER -> isDamped() ? dampedLinear() : linear();
            case CLASSES -> new SoftmaxFormula(linearTables(classes), scaled);
            case HINGE -> passiveAggressive();
            case RETRIEVAL -> throw new IllegalStateException("retrieval needs vectors");
        };
    }

    private Formula linear() {
        return new LinearFormula(linearTables(1), head.marginLoss(), isDamped(), scaled);
    }

    private Formula dampedLinear() {
        List<ParameterTable> tables = linearTables(1);
        UpdateFunction ofBias = new LabelOffset(scaled ? scaledBias() : steps.update(0, 0), steps.isFtrl());
        return new LinearFormula(
                List.of(tables.get(0), revertible(tables.get(1).updatedBy(ofBias))), Loss.SQUARED, true, scaled);
    }

    private UpdateFunction scaledBias() {
        return new Scaled(steps.update(0, 0), 0, 0);
    }

    private Formula passiveAggressive() {
        int width = PassiveAggressive.WIDTH;
        UpdateFunction ofWeights = new PassiveAggressive.MeanStep(steps.l1(), steps.l2());
        return new PassiveAggressive(
                tables(width, ofWeights, width, new PassiveAggressive.MeanStep(0, 0)), steps.rate());
    }

    Formula factorizationMachine() {
        double longestStep = steps.factorRate() * steps.factorStep();
        UpdateFunction ofRows = isDamped()
                ? new Damped(
                        steps.isFtrl(), steps.rate(), steps.factorRate(), longestStep, steps.damping(), steps.l1(), 0)
                : steps.update(steps.l1(), 0);
        List<ParameterTable> tables = tables(1 + rank, new Scaled(ofRows, FM_SPREAD, seed), 1, scaledBias());
        return new FactorizationMachine(tables, steps.l2(), isDamped());
    }

    Formula matrixFactorization() {
        Stream<ParameterTable> tables =
                Stream.of(factors("users"), factors("items"), MatrixFactorization.MOMENTS, MatrixFactorization.RANGE);
        return new MatrixFactorization(tables.map(this::revertible).toList(), steps.l2());
    }
}
