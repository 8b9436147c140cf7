package dev.flinkps.cli.internal.generate;

import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * A seeded click log in LIBSVM form. Each row has one feature from each of 39 fields, drawn with a Zipf-like tail, and a
 * label drawn from a hidden logistic model. That model depends on the feature count alone, so another seed gives a test
 * set.
 */
public final class ClickLog implements GeneratedLog {
    static final int FIELDS = 39;

    private static final double WEIGHT_LIMIT = 0.5;
    /** The log odds of the average row, which gives about one click in four. */
    private static final double MEAN_MARGIN = -1.5;

    private static final int CALIBRATION_ROWS = 2000;

    private final long[] firstKey = new long[FIELDS + 1];
    private final double[] logSize = new double[FIELDS];
    private final long[] row = new long[FIELDS];
    private final double bias;

    public ClickLog(long features) {
        Arrays.setAll(firstKey, field -> 1 + features * field / FIELDS);
        Arrays.setAll(logSize, field -> StrictMath.log((double) (firstKey[field + 1] - firstKey[field] + 1)));
        SplittableRandom random = new SplittableRandom(0);
        double total = 0;
        for (int i = 0; i < CALIBRATION_ROWS; i++) {
            total += drawRow(random);
        }
        bias = MEAN_MARGIN - total / CALIBRATION_ROWS;
    }

    /** Fills {@link #row}, and returns the sum of its hidden weights. */
    private double drawRow(SplittableRandom random) {
        double sum = 0;
        for (int field = 0; field < FIELDS; field++) {
            long rank = (long) StrictMath.exp(random.nextDouble() * logSize[field]) - 1;
            row[field] = Math.min(firstKey[field] + rank, firstKey[field + 1] - 1);
            sum += WEIGHT_LIMIT * (2 * new SplittableRandom(row[field]).nextDouble() - 1);
        }
        return sum;
    }

    @Override
    public String line(SplittableRandom random) {
        double click = 1 / (1 + StrictMath.exp(-bias - drawRow(random)));
        StringBuilder line = new StringBuilder(512).append(random.nextDouble() < click ? "1" : "-1");
        for (long key : row) {
            line.append(' ').append(key).append(":1");
        }
        return line.toString();
    }
}
