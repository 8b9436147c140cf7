package dev.flinkps.ml.internal.training;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongToIntFunction;

/** One pass over a sample in synchronous rounds, in this thread. Keys are looked up once, for any number of such passes. */
final class TrialPass {
    private static final int[] BIAS_ROW = {0};

    /** With the row of each of the batch's features. */
    private record Round(ColumnBatch batch, int[] rows) {}

    private final List<Round> rounds = new ArrayList<>();
    private final int examples;
    private final long[] keys;

    /** All examples must be ones that are learned. */
    TrialPass(List<SparseExample> sample, LongToIntFunction examplesInRound) {
        examples = sample.size();
        Long2IntOpenHashMap rowOfKey = new Long2IntOpenHashMap(4 * examples);
        rowOfKey.defaultReturnValue(-1);
        LongArrayList seen = new LongArrayList();
        for (int from = 0, to; from < examples; from = to) {
            to = from + Math.min(examples - from, Math.max(1, examplesInRound.applyAsInt(rounds.size())));
            ColumnBatch batch = ColumnBatch.of(sample.subList(from, to));
            rounds.add(new Round(batch, number(batch, rowOfKey, seen)));
        }
        keys = seen.toLongArray();
    }

    private static int[] number(ColumnBatch batch, Long2IntOpenHashMap rowOfKey, LongArrayList seen) {
        int[] rows = new int[batch.features()];
        for (int feature = 0; feature < rows.length; feature++) {
            int known = rowOfKey.putIfAbsent(batch.key(feature), seen.size());
            rows[feature] = known < 0 ? seen.size() : known;
            if (known < 0) {
                seen.add(batch.key(feature));
            }
        }
        return rows;
    }

    /**
     * The weighted progressive loss of the sample's second half. That of the first half mostly shows how fast the bias is
     * learned, which says little about the rest of the data.
     */
    double loss(Formula formula) {
        SampleRows weights = new SampleRows(formula.tables().get(0), keys);
        SampleRows bias = new SampleRows(formula.tables().get(1), new long[1]);
        Rows[] rows = {weights, bias};
        double loss = 0;
        int done = 0;
        try (Formula.Pass pass = formula.open()) {
            for (Round round : rounds) {
                weights.open(round.rows);
                bias.open(BIAS_ROW);
                double[][] scores = pass.learn(round.batch, rows, new SplittableRandom(0));
                for (int row = 0; row < scores.length; row++) {
                    SparseExample example = round.batch.example(row);
                    loss += done++ < examples / 2 ? 0 : example.weight() * formula.loss(scores[row], example.label());
                }
                weights.close();
                bias.close();
            }
        }
        return loss;
    }
}
