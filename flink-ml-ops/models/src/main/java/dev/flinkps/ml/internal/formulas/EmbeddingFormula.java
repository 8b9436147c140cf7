package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * For each margin a bias and a weight for each feature, and a net over each field's embedding. A row is the weights, and then the embedding.
 * The tables are these rows, with a table for each rank; the tensors of the net and of the histories; with several margins their {@link #GAINS};
 * the labels' moments if a head needs them; and the bias.
 *
 * @param firstHeads how many heads it had before it gained any
 * @param netTensors how many the net has
 * @param netOutputs how many numbers it gives for an example
 * @param hasPairs whether the pairs of a factorization machine add to the margin
 * @param l2 each example's loss gains half this times the squares of its embeddings times their features
 * @param damped whether it pushes what {@code DampedEmbeddings} and a paced {@code NetAdam} need
 */
public record EmbeddingFormula(
        @Override List<ParameterTable> tables,
        List<GrownTensor> tensors,
        Outputs outputs,
        int firstHeads,
        Inputs inputs,
        boolean hasPairs,
        @Nullable Net net,
        int netTensors,
        int netOutputs,
        double l2,
        boolean damped)
        implements Formula {
    /** The pairs, the histories' matches and a net with one output give one number. This tensor has the share of it that each margin takes. */
    public static final String GAINS = "gains";

    /** The same example as the weights of a model with embeddings take it, without the fields of its histories. */
    public static SparseExample squashed(SparseExample example, Set<Integer> histories) {
        int[] kept = IntStream.range(0, example.size())
                .filter(i -> histories.isEmpty() || !histories.contains(example.field(i)))
                .toArray();
        float[] values = new float[kept.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = squashed(example.value(kept[i]));
        }
        return new SparseExample(
                        example.isLearned() ? example.label() : Float.NaN,
                        Arrays.stream(kept).mapToLong(example::key).toArray(),
                        values,
                        Arrays.stream(kept).map(example::field).toArray())
                .withWeight(example.weight());
    }

    /** Embeddings are not scaled as weights are, so a value beyond ±1 counts by its logarithm. */
    static float squashed(float value) {
        return Math.abs(value) <= 1 ? value : (float) Math.copySign(1 + StrictMath.log(Math.abs(value)), value);
    }

    int featureTables() {
        return inputs.widths().size();
    }

    public static boolean hasGains(Outputs outputs, Inputs inputs) {
        return outputs.margins() > 1 && inputs.width() > 0;
    }

    @Override
    public List<HeadOutput> heads() {
        return outputs.heads().get(0).name().isEmpty() ? List.of() : outputs.heads();
    }

    @Override
    public double prediction(double[] scores) {
        return outputs.heads().get(0).prediction(scores);
    }

    @Override
    public double loss(double[] scores, float label) {
        return outputs.heads().get(0).loss(scores, label);
    }

    @Override
    public int tableOf(SparseExample example, int feature) {
        return inputs.tableOf(example.field(feature));
    }

    /** The tensors are the tables from the {@link #featureTables} up to this one. */
    private int endOfTensors() {
        return tables.size() - (outputs.hasMoments() ? 2 : 1);
    }

    /** The pieces of each of the {@link #tensors}. */
    List<List<Tensor>> piecesIn(Rows[] rows) {
        List<List<Tensor>> pieces = new ArrayList<>();
        int first = featureTables();
        for (GrownTensor tensor : tensors) {
            pieces.add(IntStream.range(first, first + tensor.pieces().size())
                    .mapToObj(table -> Tensor.of(tables.get(table), rows[table]))
                    .toList());
            first += tensor.pieces().size();
        }
        return pieces;
    }

    List<float[]> valuesOf(List<List<Tensor>> pieces) {
        return IntStream.range(0, tensors.size())
                .mapToObj(at -> tensors.get(at).values(pieces.get(at)))
                .toList();
    }

    @Override
    public Rows featureRows(ColumnBatch batch, Rows[] rows) {
        return RankedRows.of(this, batch, rows);
    }

    /** Of the tensors' values, those of the gains. */
    float[] gainsAmong(List<float[]> values) {
        if (hasGains(outputs, inputs)) {
            return values.get(values.size() - 1);
        }
        float[] ones = new float[outputs.margins()];
        Arrays.fill(ones, 1);
        return ones;
    }

    @Override
    public void request(ColumnBatch batch, Request request) {
        int featureTables = featureTables();
        if (featureTables == 1) {
            batch.pullFrom(tables.get(0), request);
        } else {
            IntStream.range(0, featureTables)
                    .forEach(table ->
                            batch.pullFrom(tables.get(table), request, field -> inputs.tableOf(field) == table));
        }
        tables.subList(featureTables, endOfTensors()).forEach(request::pullAll);
        if (outputs.hasMoments()) {
            request.pull(
                    tables.get(tables.size() - 2),
                    LongStream.range(0, outputs.heads().size()).toArray());
        }
        request.pull(tables.get(tables.size() - 1), 0);
    }

    @Override
    public Pass open() {
        return new EmbeddingPass(this);
    }

    @Override
    public void signal(ColumnBatch batch, Rows[] rows, int order, float value) {
        Weights.pushToLearned(
                batch,
                RankedRows.of(this, batch, rows),
                Revertible.column(tables.get(0), order) + inputs.width() - inputs.usualWidth(),
                value);
        if (!batch.learnsAny()) {
            return;
        }
        for (int table = featureTables(); table < endOfTensors(); table++) {
            ParameterTable shared = tables.get(table);
            Tensor.of(shared, rows[table]).pushExtra(Revertible.column(shared, order) - shared.width(), value);
        }
        for (HeadOutput head : outputs.heads()) {
            if (Outputs.measured(batch, head).length > 0) {
                rows[rows.length - 2].push(head.number(), Revertible.column(tables.get(rows.length - 2), order), value);
            }
        }
        rows[rows.length - 1].push(0, Revertible.column(tables.get(rows.length - 1), order), value);
    }
}
