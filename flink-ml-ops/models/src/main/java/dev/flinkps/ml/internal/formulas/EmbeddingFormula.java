package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A bias, a weight for each feature, and a net over each field's embedding. A row is the weight, and then the embedding. The tables
 * are these rows, the net's tensors, for a regression the labels' moments, and the bias.
 *
 * @param hasPairs whether the pairs of a factorization machine add to the margin
 * @param l2 each example's loss gains half this times the squares of its embeddings times their features
 * @param damped whether it pushes what {@code DampedEmbeddings} and a paced {@code NetAdam} need
 */
public record EmbeddingFormula(
        @Override List<ParameterTable> tables,
        @Override Loss kind,
        Fields fields,
        boolean hasPairs,
        @Nullable Net net,
        double l2,
        boolean damped)
        implements MarginFormula {
    /** The same example as a model with embeddings takes it. */
    public static SparseExample squashed(SparseExample example) {
        FlatRow row = example.flat();
        float[] values = new float[example.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = squashed(row.values()[i]);
        }
        return new SparseExample(example.isLearned() ? example.label() : Float.NaN, row.keys(), values, row.fields())
                .withWeight(example.weight());
    }

    /** Embeddings are not scaled as weights are, so a value beyond ±1 counts by its logarithm. */
    static float squashed(float value) {
        return Math.abs(value) <= 1 ? value : (float) Math.copySign(1 + StrictMath.log(Math.abs(value)), value);
    }

    public int embeddingWidth() {
        return tables.get(0).width() - 1;
    }

    /** The tensors are the tables from 1 to this one. */
    int lastTensor() {
        return tables.size() - (kind == Loss.SQUARED ? 3 : 2);
    }

    @Override
    public void request(ColumnBatch batch, Request request) {
        batch.pullFrom(tables.get(0), request);
        for (int table = 1; table < tables.size(); table++) {
            if (table <= lastTensor()) {
                request.pullAll(tables.get(table));
            } else {
                request.pull(tables.get(table), 0);
            }
        }
    }

    @Override
    public Pass open() {
        return new EmbeddingPass(this);
    }

    @Override
    public void signal(ColumnBatch batch, Rows[] rows, int order, float value) {
        Weights.pushToLearned(batch, rows[0], Revertible.column(tables.get(0), order), value);
        if (batch.learnsAny()) {
            for (int table = 1; table < tables.size(); table++) {
                ParameterTable shared = tables.get(table);
                if (table <= lastTensor()) {
                    Tensor.of(shared, rows[table]).pushExtra(Revertible.column(shared, order) - shared.width(), value);
                } else {
                    rows[table].push(0, Revertible.column(shared, order), value);
                }
            }
        }
    }
}
