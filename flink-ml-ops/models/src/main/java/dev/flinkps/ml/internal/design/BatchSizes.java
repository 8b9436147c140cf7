package dev.flinkps.ml.internal.design;

import org.jspecify.annotations.Nullable;

/** The examples that each worker learns in the first round, the most that its batches may grow to, and the fewest rounds in an epoch. */
public record BatchSizes(int first, int largest, int roundsPerEpoch) {
    public static final BatchSizes USUAL = new BatchSizes(128, 16_384, 128);

    private static final int SMALLEST = 8;
    private static final int FEATURES_IN_LARGEST = 1_000_000;

    private static final int FIRST_ROUND = 256;

    private static final int LARGEST_ROUND = 65_536;

    /** Below this, the messages of a round would cost many workers more than their batches. */
    private static final int LARGEST_FOR_ANY_WORKERS = 2048;

    private static final int NET_ROUND = 2048;
    private static final int NET_ROUNDS_PER_EPOCH = 96;
    private static final int SMALLEST_FOR_NET = 64;
    private static final int TOWER_BATCH = 512;
    private static final int VALUES_IN_BATCH = 4_000_000;

    static BatchSizes forFeatures(double perExample) {
        return USUAL.atMost((long) Math.max(1, FEATURES_IN_LARGEST / perExample));
    }

    /** They stay small: a net needs many steps, and each item of a batch is a negative for all its users. */
    static BatchSizes forEmbeddings(double valuesPerExample, int workers, boolean towers) {
        int size = towers ? TOWER_BATCH : Math.max(SMALLEST_FOR_NET, NET_ROUND / workers);
        return new BatchSizes(size, size, NET_ROUNDS_PER_EPOCH)
                .atMost((long) Math.max(SMALLEST, VALUES_IN_BATCH / valuesPerExample));
    }

    public BatchSizes atMost(long size) {
        return new BatchSizes((int) Math.min(first, size), (int) Math.min(largest, size), roundsPerEpoch);
    }

    /** What is learned depends on the size of a round, and not on how many workers share it. */
    public BatchSizes sharedBy(int workers) {
        return new BatchSizes(Math.min(first, Math.max(SMALLEST, FIRST_ROUND / workers)), largest, roundsPerEpoch)
                .atMost(Math.max(LARGEST_FOR_ANY_WORKERS, LARGEST_ROUND / workers));
    }

    /** The same largest size, after the first rounds that logistic regression has. */
    BatchSizes startingSmall(int workers) {
        return new BatchSizes(Math.min(first, USUAL.sharedBy(workers).first), largest, roundsPerEpoch);
    }

    /** The size is the one that the user has chosen, if any. Otherwise only many workers make the rounds of a net large. */
    public static boolean makesLargeRounds(@Nullable Integer size, int workers) {
        return (long) (size == null ? SMALLEST_FOR_NET : size) * workers > NET_ROUND;
    }

    /** From so many examples on, {@link #forEpochOf} changes nothing. */
    public long enoughExamples(int workers) {
        return (long) workers * roundsPerEpoch * largest;
    }

    public BatchSizes forEpochOf(long examples, int workers) {
        return atMost(Math.max(SMALLEST, Long.highestOneBit(examples / ((long) workers * roundsPerEpoch))));
    }
}
