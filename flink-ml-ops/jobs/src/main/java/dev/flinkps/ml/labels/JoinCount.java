package dev.flinkps.ml.labels;

import java.util.Locale;

/** What a {@link LabelJoin} counts. An id counts once in each, except as a repeat. Checkpoints store the ordinals. */
public enum JoinCount {
    /** Impressions that were taken in, those that still wait among them. */
    IMPRESSIONS,
    /** Impressions whose window has ended with a label other than 0. */
    POSITIVES,
    /** Impressions whose window has ended without one, also those that the negative rate leaves out. */
    NEGATIVES,
    /** Impressions that were left out, since labels that were due in their window are missing. */
    UNOBSERVED_IMPRESSIONS,
    /** Labels for an impression whose window had ended. */
    LATE_LABELS,
    /** Labels for which no impression is known. */
    UNMATCHED_LABELS,
    /** Impressions that came so late that their labels may have been given up. They are not taken in. */
    LATE_IMPRESSIONS,
    REPEATED_IMPRESSIONS,
    REPEATED_LABELS,
    /** Labels whose time is more than a window before their impression's. They count, but a clock or a time zone is wrong. */
    EARLY_LABELS;

    /** Its name in results, such as late_labels. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
