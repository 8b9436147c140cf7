package dev.flinkps.ml.data;

import java.io.Serializable;
import java.util.SplittableRandom;

/**
 * Which records of some files are read, and how.
 *
 * @param dividesFrom the size in bytes from which a file is shared out in parts, and not record by record
 * @param oneIn if above 0, one record in so many is set apart
 * @param apart whether those are read, or all others
 * @param negativeRate the share of the negatives that is kept
 * @param evenly whether all workers share each file, however many files there are
 * @param byRanges whether a large Parquet file is divided into ranges of rows. A position says so itself, so a fingerprint need not
 */
record Reading(
        boolean skipsBadLines,
        boolean heldOut,
        long dividesFrom,
        int oneIn,
        boolean apart,
        double negativeRate,
        boolean evenly,
        boolean byRanges)
        implements Serializable {
    static final long NEVER = Long.MAX_VALUE;
    static final Reading ALL = new Reading(false, false, NEVER, 0, false, 1, false, true);

    Reading skippingBadLines() {
        return new Reading(true, heldOut, dividesFrom, oneIn, apart, negativeRate, evenly, byRanges);
    }

    Reading asHeldOut() {
        return new Reading(skipsBadLines, true, dividesFrom, oneIn, apart, negativeRate, evenly, byRanges);
    }

    Reading dividingFrom(long bytes) {
        return new Reading(skipsBadLines, heldOut, bytes, oneIn, apart, negativeRate, evenly, byRanges);
    }

    Reading settingApart(int every, boolean readsThem) {
        return new Reading(skipsBadLines, heldOut, dividesFrom, every, readsThem, negativeRate, evenly, byRanges);
    }

    Reading keepingNegatives(double share) {
        return new Reading(skipsBadLines, heldOut, dividesFrom, oneIn, apart, share, evenly, byRanges);
    }

    Reading sharingEvenly() {
        return new Reading(skipsBadLines, heldOut, dividesFrom, oneIn, apart, negativeRate, true, byRanges);
    }

    Reading byRowGroups() {
        return new Reading(skipsBadLines, heldOut, dividesFrom, oneIn, apart, negativeRate, evenly, false);
    }

    boolean keeps(SparseExample example, int file, long record) {
        return Negatives.keeps(example, record + ((long) file << 44), negativeRate);
    }

    /** By a hash of what identifies the record in its file, since files often repeat a pattern of their own. */
    boolean takes(int file, long record) {
        return oneIn == 0 || (new SplittableRandom(record + ((long) file << 44)).nextInt(oneIn) == 0) == apart;
    }

    /** What a fingerprint must say of it. */
    String describe() {
        return (dividesFrom == NEVER ? "" : ", split by bytes")
                + (evenly ? ", shared evenly" : "")
                + (oneIn == 0 ? "" : (apart ? ", only 1 in " : ", without 1 in ") + oneIn)
                + (negativeRate == 1 ? "" : ", with " + negativeRate + " of the negatives");
    }
}
