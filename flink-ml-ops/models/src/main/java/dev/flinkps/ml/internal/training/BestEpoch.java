package dev.flinkps.ml.internal.training;

import dev.flinkps.metric.Epoch;
import dev.flinkps.worker.StopRule;
import java.util.List;
import java.util.Optional;

/** Stops as {@code rule} does, and asks for the pass that takes {@code Revertible} rows back to the best epoch. */
public record BestEpoch(StopRule rule) implements StopRule {
    /** The first epoch with the lowest validation loss. Empty if none has one. */
    public static Optional<Epoch> among(List<Epoch> epochs) {
        return epochs.stream()
                .filter(epoch -> lossOf(epoch) < Double.POSITIVE_INFINITY)
                .reduce((best, next) -> lossOf(next) < lossOf(best) ? next : best);
    }

    private static double lossOf(Epoch epoch) {
        return epoch.metrics().mean(FormulaWorker.VALIDATION_LOSS);
    }

    /** How many epochs have ended since the best one, or -1 if there is none. */
    static int age(List<Epoch> epochs) {
        return among(epochs)
                .map(best -> epochs.get(epochs.size() - 1).number() - best.number())
                .orElse(-1);
    }

    @Override
    public boolean stopsAfter(List<Epoch> epochs) {
        return rule.stopsAfter(epochs);
    }

    @Override
    public boolean needsClosingPass(List<Epoch> epochs) {
        return age(epochs) > 0;
    }
}
