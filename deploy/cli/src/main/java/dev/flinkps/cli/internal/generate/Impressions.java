package dev.flinkps.cli.internal.generate;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;

/**
 * Draws ad impressions that resemble Criteo's: 13 counts, 26 ids, and a click from a hidden model. The model is fixed, so
 * another seed gives a test set. Only {@link StrictMath} is used, so that a seed gives the same rows on any machine.
 */
final class Impressions {
    static final int COUNTS = 13;
    static final int IDS = 26;
    static final long EMPTY = Long.MIN_VALUE;

    /** The deviation of the log odds at which a good model's log loss is about what it is on real ads. */
    static final double REALISTIC_SIGNAL = 1.3;

    private static final double CLICK_RATE = 0.25;
    private static final int CALIBRATION_ROWS = 10_000;
    private static final int QUANTILES = 2048;
    private static final int NONE = -1;
    /** How often a column follows its leader, and is not drawn by itself. */
    private static final double FOLLOWING = 0.8;

    /** A log-logistic count. It rises and falls with the earlier count {@code leader}. */
    private record Count(double median, double tail, int least, double empty, int leader, double effect) {}

    /** An id of Zipf-like frequency. It follows from the earlier id {@code leader}, as an advertiser does from an ad. */
    private record Id(int cardinality, double exponent, double empty, int leader, double effect) {}

    private static final Count[] COUNT_COLUMNS = {
        new Count(1.2, 0.9, 0, 0.45, NONE, 0.5),
        new Count(5, 1.2, -2, 0, NONE, 0.1),
        new Count(6, 0.8, 0, 0.21, NONE, -0.2),
        new Count(4, 0.55, 0, 0.21, 2, -0.2),
        new Count(2800, 0.9, 0, 0.03, NONE, -0.4),
        new Count(32, 0.85, 0, 0.22, 4, -0.5),
        new Count(3, 1.0, 0, 0.04, 0, 0.4),
        new Count(8, 0.6, 0, 0, NONE, -0.1),
        new Count(38, 0.75, 0, 0.04, NONE, 0.1),
        new Count(0.9, 0.3, 0, 0.45, 0, 0.3),
        new Count(1.6, 0.6, 0, 0.04, 6, 0.5),
        new Count(0.4, 0.9, 0, 0.75, NONE, 0.3),
        new Count(4, 0.65, 0, 0.21, 3, -0.4)
    };

    private static final Id[] ID_COLUMNS = {
        new Id(1460, 1.7, 0, NONE, 0.05),
        new Id(583, 0.95, 0, NONE, 0.5),
        new Id(10131227, 1.05, 0.03, NONE, 0.4),
        new Id(2202608, 1.08, 0.03, 2, 0.4),
        new Id(305, 2.1, 0, NONE, 0.05),
        new Id(24, 1.6, 0.12, NONE, 0.2),
        new Id(12517, 0.8, 0, NONE, 0.6),
        new Id(633, 1.9, 0, NONE, 0.05),
        new Id(3, 3, 0, NONE, 0.3),
        new Id(93145, 1.0, 0, NONE, 0.3),
        new Id(5683, 0.85, 0, 6, 0.4),
        new Id(8351593, 1.05, 0.03, 2, 0.2),
        new Id(3194, 0.85, 0, 10, 0.3),
        new Id(27, 1.5, 0, NONE, 0.4),
        new Id(14992, 0.9, 0, NONE, 0.6),
        new Id(5461306, 1.06, 0.03, 2, 0.2),
        new Id(10, 1.2, 0, NONE, 0.5),
        new Id(5652, 0.95, 0, 14, 0.4),
        new Id(2173, 1.3, 0.44, NONE, 0.2),
        new Id(4, 0.3, 0.44, 18, 0.2),
        new Id(7046547, 1.05, 0.03, 2, 0.2),
        new Id(18, 2.2, 0.75, NONE, 0.1),
        new Id(15, 1.3, 0, NONE, 0.4),
        new Id(286181, 1.15, 0.03, 3, 0.3),
        new Id(105, 1.4, 0.44, 18, 0.2),
        new Id(142572, 1.15, 0.44, 18, 0.2)
    };

    /** Pairs of ids that also act together, which a factorization machine can learn and a linear model cannot. */
    private static final int[][] PAIRS = {{1, 16}, {13, 22}, {5, 14}};

    private static final double PAIR_EFFECT = 0.6;

    /** The counts and then the ids of the last impression, or {@link #EMPTY}. An id has 32 bits. */
    final long[] cells = new long[COUNTS + IDS];

    private final double[][] quantiles = new double[COUNTS + IDS][];
    private final double[][] countEffects = new double[COUNTS][];
    private final double[] shares = new double[COUNTS + IDS];
    private final double[] presences = new double[COUNTS + IDS];
    private final double scale;
    private final double bias;

    /** The log odds of a click get the standard deviation {@code signal}. */
    Impressions(double signal) {
        for (int i = 0; i < COUNTS; i++) {
            Count count = COUNT_COLUMNS[i];
            quantiles[i] = tabulate(share -> {
                double inner = (share * QUANTILES + 0.5) / (QUANTILES + 1);
                return count.median() * StrictMath.pow(inner / (1 - inner), count.tail());
            });
            // Saturates, so that neither the count nor its logarithm is the whole story.
            countEffects[i] = Arrays.stream(quantiles[i])
                    .map(value -> count.effect()
                            * StrictMath.tanh(StrictMath.log((Math.floor(value) + 1) / (count.median() + 1)) / 2))
                    .toArray();
        }
        for (int i = 0; i < IDS; i++) {
            quantiles[COUNTS + i] = ranks(ID_COLUMNS[i]);
        }
        SplittableRandom random = new SplittableRandom(0);
        double[] sums = new double[CALIBRATION_ROWS];
        Arrays.setAll(sums, row -> drawCells(random));
        double mean = Arrays.stream(sums).average().orElseThrow();
        double squares =
                Arrays.stream(sums).map(sum -> (sum - mean) * (sum - mean)).sum();
        scale = signal / Math.sqrt(squares / sums.length);
        // The probit approximation of the mean of a logistic function over normal log odds.
        bias = StrictMath.log(CLICK_RATE / (1 - CLICK_RATE)) * Math.sqrt(1 + Math.PI * signal * signal / 8)
                - scale * mean;
    }

    private static double[] ranks(Id id) {
        double power = 1 - id.exponent();
        double end = id.cardinality() + 1.0;
        return tabulate(share -> power == 0
                ? StrictMath.pow(end, share)
                : StrictMath.pow(1 + share * (StrictMath.pow(end, power) - 1), 1 / power));
    }

    /** A table takes the place of a power for each cell, which would be most of the cost. */
    private static double[] tabulate(DoubleUnaryOperator quantile) {
        double[] table = new double[QUANTILES + 1];
        Arrays.setAll(table, i -> quantile.applyAsDouble((double) i / QUANTILES));
        return table;
    }

    /** Fills {@link #cells}, and returns whether the ad was clicked. */
    boolean draw(SplittableRandom random) {
        double logOdds = bias + scale * drawCells(random);
        return random.nextDouble() < 1 / (1 + StrictMath.exp(-logOdds));
    }

    private double drawCells(SplittableRandom random) {
        double sum = 0;
        for (int i = 0; i < COUNTS; i++) {
            sum += drawCount(i, random);
        }
        for (int i = COUNTS; i < cells.length; i++) {
            sum += drawId(i, random);
        }
        for (int[] pair : PAIRS) {
            sum += PAIR_EFFECT * weight(~pair[0], cells[COUNTS + pair[0]]) * weight(~pair[1], cells[COUNTS + pair[1]]);
        }
        return sum;
    }

    private double drawCount(int column, SplittableRandom random) {
        Count count = COUNT_COLUMNS[column];
        boolean led = count.leader() != NONE;
        shares[column] =
                led && random.nextDouble() < FOLLOWING ? near(shares[count.leader()], random) : random.nextDouble();
        presences[column] = led ? presences[count.leader()] : random.nextDouble();
        if (presences[column] < count.empty()) {
            cells[column] = EMPTY;
            return count.effect() * weight(column, EMPTY);
        }
        cells[column] = count.least() + valueAt(column, shares[column]);
        return countEffects[column][(int) (shares[column] * QUANTILES)];
    }

    /** Reflected at 0 and 1, so that the result is uniform if the share is. */
    private static double near(double share, SplittableRandom random) {
        double moved = Math.abs(share + random.nextDouble(-0.2, 0.2));
        return Math.min(moved < 1 ? moved : 2 - moved, Math.nextDown(1.0));
    }

    private double drawId(int column, SplittableRandom random) {
        Id id = ID_COLUMNS[column - COUNTS];
        boolean led = id.leader() != NONE;
        int leader = COUNTS + id.leader();
        shares[column] = led && random.nextDouble() < FOLLOWING ? shares[leader] : random.nextDouble();
        presences[column] = led ? presences[leader] : random.nextDouble();
        long rank = Math.min(valueAt(column, shares[column]), id.cardinality());
        // A bijection, so that no two ranks of a column share an id.
        int name = HashCommon.murmurHash3((int) rank + (column << 24));
        cells[column] = presences[column] < id.empty() ? EMPTY : Integer.toUnsignedLong(name);
        return id.effect() * weight(column, cells[column]);
    }

    private long valueAt(int column, double share) {
        double[] table = quantiles[column];
        double place = share * QUANTILES;
        int below = (int) place;
        return (long) (table[below] + (place - below) * (table[below + 1] - table[below]));
    }

    /** Uniform from -1 to 1. */
    private static double weight(int column, long cell) {
        return (double) HashCommon.murmurHash3(cell + ((long) column << 32)) * 0x1p-63;
    }
}
