package dev.flinkps.ml.linear;

/** The logistic function and its loss. */
final class LogLoss {
    private LogLoss() {}

    /** Gradients derive from this, and only {@code StrictMath} gives the same bits on every JVM. */
    static double probability(double margin) {
        return 1 / (1 + StrictMath.exp(-margin));
    }

    /** Does not overflow at any margin. */
    static double of(double margin, boolean positive) {
        return Math.max(positive ? -margin : margin, 0) + Math.log(1 + Math.exp(-Math.abs(margin)));
    }
}
