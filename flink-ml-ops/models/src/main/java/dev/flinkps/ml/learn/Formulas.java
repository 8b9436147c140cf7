package dev.flinkps.ml.learn;

import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.update.Updates;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the tables and the formula that a {@link Learner}'s settings describe. */
record Formulas(
        ModelKind kind,
        Steps steps,
        Architecture shape,
        int earlierFields,
        int rank,
        int classes,
        boolean scaled,
        boolean keepsBest,
        long seed,
        UnaryOperator<ParameterTable> tableSettings) {
    private static final double FM_SPREAD = 0.01;
    private static final double MF_SPREAD = 0.05;

    /** How rows are updated. */
    record Steps(
            Optimizer optimizer,
            @Nullable UpdateFunction custom,
            double rate,
            double factorRate,
            double factorStep,
            double netRate,
            double damping,
            double l1,
            double l2) {
        UpdateFunction update(double withL1, double withL2) {
            if (damping > 0) {
                return new Damped(optimizer == Optimizer.FTRL, rate, 0, 0, damping, withL1, withL2);
            }
            if (custom == null && optimizer == Optimizer.FTRL) {
                return Updates.ftrl(rate, 1, withL1, withL2);
            }
            UpdateFunction plain = custom == null ? optimizer.updateFunction(rate) : custom;
            return withL1 == 0 && withL2 == 0 ? plain : new Penalized(plain, withL1, withL2);
        }
    }

    private ParameterTable revertible(ParameterTable table) {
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
        return tables(width, scaling.apply(steps.update(steps.l1, steps.l2)), width, scaling.apply(steps.update(0, 0)));
    }

    private ParameterTable factors(String name) {
        Initializer random = Initializer.normal(MF_SPREAD);
        return tableSettings.apply(ParameterTable.sparse(name, 1 + rank)
                .updatedBy(steps.update(steps.l1, 0))
                .initializedBy((key, column, bits) -> column == 0 ? 0 : random.value(key, column, bits)));
    }

    private ExampleFormula dampedFormula() {
        if (kind == ModelKind.LOGISTIC) {
            return new DampedLogistic(linearTables(1), scaled);
        }
        if (kind == ModelKind.LINEAR) {
            List<ParameterTable> tables = linearTables(1);
            UpdateFunction ofBias = new LabelOffset(
                    scaled ? new Scaled(steps.update(0, 0), 0, 0) : steps.update(0, 0),
                    steps.optimizer == Optimizer.FTRL);
            return new DampedLinear(
                    List.of(tables.get(0), revertible(tables.get(1).updatedBy(ofBias))), scaled);
        }
        Damped ofRows = new Damped(
                steps.optimizer == Optimizer.FTRL,
                steps.rate,
                steps.factorRate,
                steps.factorRate * steps.factorStep,
                steps.damping,
                steps.l1,
                0);
        return new DampedFactors(
                tables(1 + rank, new Scaled(ofRows, FM_SPREAD, seed), 1, new Scaled(steps.update(0, 0), 0, 0)),
                steps.l2);
    }

    Formula formula() {
        if (!kind.hasEmbeddings()) {
            return exampleFormula();
        }

        EmbeddingModels models = new EmbeddingModels(kind, shape, rank, steps, seed, tableSettings);
        return earlierFields == 0
                ? models.formula(this::revertible)
                : models.grownFrom(earlierFields, this::revertible);
    }

    ExampleFormula exampleFormula() {
        if (steps.damping > 0) {
            return dampedFormula();
        }
        return switch (kind) {
            case LOGISTIC -> new LinearFormula(linearTables(1), Loss.LOGISTIC, scaled);
            case LINEAR -> new LinearFormula(linearTables(1), Loss.SQUARED, scaled);
            case SOFTMAX -> new SoftmaxFormula(linearTables(classes), scaled);
            case PA ->
                new PassiveAggressive(
                        tables(
                                PassiveAggressive.WIDTH,
                                new PassiveAggressive.MeanStep(steps.l1, steps.l2),
                                PassiveAggressive.WIDTH,
                                new PassiveAggressive.MeanStep(0, 0)),
                        steps.rate);
            case FM ->
                new FactorizationMachine(
                        tables(
                                1 + rank,
                                new Scaled(steps.update(steps.l1, 0), FM_SPREAD, seed),
                                1,
                                new Scaled(steps.update(0, 0), 0, 0)),
                        steps.l2);
            case MF ->
                new MatrixFactorization(
                        Stream.of(
                                        factors("users"),
                                        factors("items"),
                                        MatrixFactorization.MOMENTS,
                                        MatrixFactorization.RANGE)
                                .map(this::revertible)
                                .toList(),
                        steps.l2);
            default -> throw new IllegalStateException(kind + " takes a batch at a time");
        };
    }
}
