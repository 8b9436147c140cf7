package dev.flinkps.ml.labels;

import dev.flinkps.data.BadInputException;
import java.util.Locale;
import java.util.Map;

/** Tells whether two feeds belong together at all. Only labels from times with impressions count, since one feed may cover more days. */
final class Mismatch {
    /** The impressions may be a sample, but a match for fewer labels than one in so many is taken for an accident. */
    private static final int LABELS_FOR_A_MATCH = 100;

    private static final int RECORDS_TO_REFUSE = 100;

    private final Tally tally;
    private long impressions;
    private long labels;
    private long matches;
    private boolean spansAWindow;

    /** Both feeds have been read up to this time. */
    Mismatch(Tally tally, JoinRules rules, long time) {
        this.tally = tally;
        long horizon = rules.sliceOf(time);
        long dueUntil = Long.MIN_VALUE;
        for (Map.Entry<Long, Tally.Slice> entry : tally.slices.entrySet()) {
            Tally.Slice slice = entry.getValue();
            impressions += slice.impressions;
            matches += slice.matches;
            if (slice.impressions > 0) {
                dueUntil = entry.getKey() + rules.slicesInWindow();
            }
            if (entry.getKey() <= dueUntil && entry.getKey() < horizon && slice.labels > 0) {
                spansAWindow |= labels == 0 && entry.getKey() + rules.slicesInWindow() / 2 < horizon;
                labels += slice.labels;
            }
        }
    }

    /** While it is, nothing may be learned. */
    boolean isPossible() {
        return tally.clicks == 0 || (tally.firstSlice == Long.MIN_VALUE && matches * LABELS_FOR_A_MATCH < labels);
    }

    /** Throws once there is no doubt. */
    void refuse(boolean ended) {
        if (tally.clashes >= RECORDS_TO_REFUSE && tally.clashes > impressions + tally.forgotten) {
            throw new BadInputException(
                    "Most impressions have the id of another one with other features, so a click cannot be given to the right one. Name a column as the id that identifies one impression.");
        }
        boolean unmatched = matches * LABELS_FOR_A_MATCH < labels;
        if (!isPossible()
                || impressions == 0
                || !(ended || (unmatched && spansAWindow && labels >= RECORDS_TO_REFUSE))) {
            return;
        }
        throw new BadInputException(
                matches > 0 && !unmatched
                        ? "No impression has got a click, since each of their labels is 0. Check which column is the label."
                        : String.format(
                                Locale.ROOT,
                                "%s of the %,d impressions got a label within the window, so nearly all would be learned as negatives. Check that both feeds spell the ids alike, cover the same time, and have their times in one zone.",
                                matches == 0 ? "None" : String.format(Locale.ROOT, "Only %,d", matches),
                                impressions));
    }
}
