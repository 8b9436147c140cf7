package dev.flinkps.ml.labels;

import java.util.Arrays;

/** How long labels take, in slices. Short delays have a bin each, and longer ones eight bins for each doubling. */
final class Delays {
    private static final int EXACT = 16;
    static final int BINS = binOf(2 * JoinRules.MOST_SLICES_IN_A_WINDOW) + 1;

    /** The share of the labels in the bins before each. */
    private final double[] before = new double[BINS + 1];

    /** Without any weight, all labels come at once. */
    Delays(double[] weights) {
        double total = Arrays.stream(weights).sum();
        for (int bin = 0; bin < BINS; bin++) {
            before[bin + 1] = total > 0 ? before[bin] + weights[bin] / total : 1;
        }
    }

    static int binOf(long delay) {
        if (delay < EXACT) {
            return (int) delay;
        }
        int shift = 60 - Long.numberOfLeadingZeros(delay);
        return 8 * shift + (int) (delay >> shift);
    }

    static long startOf(int bin) {
        return bin < EXACT ? bin : (8L + bin % 8) << (bin / 8 - 1);
    }

    double shareOf(int bin) {
        return before[bin + 1] - before[bin];
    }

    /** The share of the labels that take less than this. */
    double shareBelow(long delay) {
        if (delay <= 0 || delay >= startOf(BINS)) {
            return delay <= 0 ? 0 : 1;
        }
        int bin = binOf(delay);
        return before[bin]
                + shareOf(bin) * (double) (delay - startOf(bin)) / (double) (startOf(bin + 1) - startOf(bin));
    }

    /** A delay below which at least this share of the labels lie. */
    long covering(double share) {
        int bin = 0;
        while (bin < BINS && before[bin] < share) {
            bin++;
        }
        return startOf(bin);
    }
}
