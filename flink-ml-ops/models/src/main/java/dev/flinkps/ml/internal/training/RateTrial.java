package dev.flinkps.ml.internal.training;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.formulas.Formula;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoubleFunction;
import java.util.function.LongToIntFunction;

/** Finds a rate by doubling or halving the usual one for as long as that lowers the loss of a {@link TrialPass}. */
public final class RateTrial {
    private static final double USUAL = 0.1;
    private static final double LOWEST = USUAL / 16;
    private static final double HIGHEST = USUAL * 32;

    /** With fewer examples of either label, as at the start of a sorted file, chance would decide. */
    private static final int FEWEST_OF_A_LABEL = 20;

    /** In fewer, the trial would show which rate makes the best first steps, however long training goes on. */
    private static final int FEWEST_ROUNDS = 24;

    /** A smaller gain is noise, and not worth leaving the usual rate further behind. */
    private static final double LEAST_GAIN = 0.004;

    private RateTrial() {}

    /** A sample flatters high rates: they gain while ids are new, and their noise costs only once ids have been seen often. */
    private static double gainNeeded(double rate) {
        return LEAST_GAIN * (1 + 2 * rate);
    }

    /** Empty if the sample cannot tell. */
    public static OptionalDouble best(
            List<SparseExample> sample, LongToIntFunction examplesInRound, DoubleFunction<Formula> formulaAtRate) {
        List<SparseExample> learned =
                sample.stream().filter(SparseExample::isLearned).toList();
        List<SparseExample> judged = learned.subList(learned.size() / 2, learned.size());
        long positives = judged.stream().filter(example -> example.label() > 0).count();
        if (Math.min(positives, judged.size() - positives) < FEWEST_OF_A_LABEL) {
            return OptionalDouble.empty();
        }
        TrialPass trial = new TrialPass(
                learned, round -> Math.min(examplesInRound.applyAsInt(round), learned.size() / FEWEST_ROUNDS));
        double best = USUAL;
        double lowest = trial.loss(formulaAtRate.apply(best));
        for (double factor : new double[] {2, 0.5}) {
            for (double rate = USUAL * factor; rate >= LOWEST && rate <= HIGHEST; rate *= factor) {
                double loss = trial.loss(formulaAtRate.apply(rate));
                if (!(loss < lowest * (1 - gainNeeded(rate)))) {
                    break;
                }
                best = rate;
                lowest = loss;
            }
            if (best != USUAL) {
                break;
            }
        }
        return OptionalDouble.of(best);
    }
}
