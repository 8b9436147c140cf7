package dev.flinkps.ml.learn;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the formula of a model with embeddings from a learner's settings.
 *
 * @param optimizer of the embeddings and the bias, or null for {@link RowAdagrad}
 * @param ofIds applies the user's settings to a table that has a row for each id
 */
record EmbeddingModels(
        ModelKind kind,
        Architecture shape,
        int rank,
        @Nullable UpdateFunction optimizer,
        double rate,
        double netRate,
        double l2,
        long seed,
        UnaryOperator<ParameterTable> ofIds) {
    private static final double SPREAD = 0.01;
    private static final double TOWER_SPREAD = 0.05;
    private static final double FLOOR = 3;
    private static final double TOWER_FLOOR = 0.1;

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
                    tables.map(last).toList(), List.of(new Fields(shape.fields()), new Fields(shape.itemFields())), l2);
        }
        DenseNet net = shape.net(kind);
        List<ParameterTable> tables = new ArrayList<>(List.of(embeddings(Formula.WEIGHTS, 1, SPREAD, seed)));
        if (net != null) {
            net.tensors(shape.fields().size(), rank)
                    .forEach(tensor -> tables.add(tensor.updatedBy(new NetAdam((float) netRate))));
        }
        if (kind.isRegression()) {
            tables.add(LabelMoments.TABLE);
        }
        tables.add(ParameterTable.sparse(Formula.BIAS, 1).updatedBy(update(1)));
        return new EmbeddingFormula(
                tables.stream().map(last).toList(),
                kind.isRegression() ? Loss.SQUARED : Loss.LOGISTIC,
                new Fields(shape.fields()),
                kind.forClicks() == ModelKind.FM || kind.forClicks() == ModelKind.DEEPFM,
                net,
                l2);
    }

    private UpdateFunction update(int weights) {
        return optimizer != null
                ? optimizer
                : new RowAdagrad(rate, weights, kind == ModelKind.TWO_TOWER ? TOWER_FLOOR : FLOOR);
    }

    private ParameterTable embeddings(String name, int weights, double spread, long itsSeed) {
        return ofIds.apply(ParameterTable.sparse(name, weights + shape.embeddingWidth(kind, rank))
                .updatedBy(new RandomStart(update(weights), weights, spread, itsSeed)));
    }
}
