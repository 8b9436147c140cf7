package dev.flinkps.ml.internal.training;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.formulas.ExampleFormula;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongToIntFunction;

/** One pass over a sample in synchronous rounds, in this thread. Keys are looked up once, for any number of such passes. */
final class TrialPass {
    private static final int[] BIAS_ROW = {0};

    private static final class Round {
        final List<SparseExample> examples;
        final int[] rows;

        Round(List<SparseExample> examples) {
            this.examples = examples;
            rows = new int[examples.stream().mapToInt(SparseExample::size).sum()];
        }
    }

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
            Round round = new Round(sample.subList(from, to));
            int first = 0;
            for (SparseExample example : round.examples) {
                number(example, rowOfKey, seen, round.rows, first);
                first += example.size();
            }
            rounds.add(round);
        }
        keys = seen.toLongArray();
    }

    private static void number(
            SparseExample example, Long2IntOpenHashMap rowOfKey, LongArrayList seen, int[] rows, int first) {
        for (int i = 0; i < example.size(); i++) {
            int known = rowOfKey.putIfAbsent(example.key(i), seen.size());
            rows[first + i] = known < 0 ? seen.size() : known;
            if (known < 0) {
                seen.add(example.key(i));
            }
        }
    }

    /**
     * The weighted progressive loss of the sample's second half. That of the first half mostly shows how fast the bias is
     * learned, which says little about the rest of the data.
     */
    double loss(ExampleFormula formula) {
        SampleRows weights = new SampleRows(formula.tables().get(0), keys);
        SampleRows bias = new SampleRows(formula.tables().get(1), new long[1]);
        Rows[] rows = {weights, bias};
        double[] scores = new double[formula.scores()];
        double loss = 0;
        int done = 0;
        for (Round round : rounds) {
            weights.open(round.rows);
            bias.open(BIAS_ROW);
            int first = 0;
            for (SparseExample example : round.examples) {
                formula.score(example, rows, first, scores);
                loss += done++ < examples / 2 ? 0 : example.weight() * formula.loss(scores, example.label());
                formula.learn(example, rows, first, scores, 1);
                first += example.size();
            }
            weights.close();
            bias.close();
        }
        return loss;
    }
}
