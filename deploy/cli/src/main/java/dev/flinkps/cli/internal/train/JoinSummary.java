package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.terminal.Report;
import dev.flinkps.ml.labels.JoinCount;
import dev.flinkps.ml.labels.JoinStatus;
import java.util.Locale;
import java.util.function.Consumer;

/** Reports on the join of a run that has ended. */
final class JoinSummary {
    /** More than this share of the labels is hardly lost by chance. */
    private static final double MANY = 0.2;

    private JoinSummary() {}

    static void describe(JoinStatus join, Report report, Consumer<String> warnings) {
        if (join.counts().isEmpty()) {
            return;
        }
        join.counts().forEach((what, count) -> report.put(what.id(), count));
        report.put("waiting_impressions", join.waiting());
        long positives = join.count(JoinCount.POSITIVES);
        long late = join.count(JoinCount.LATE_LABELS);
        long unmatched = join.count(JoinCount.UNMATCHED_LABELS);
        double many = MANY * (double) (positives + late + unmatched);
        if (positives > 0 && join.count(JoinCount.NEGATIVES) == 0) {
            warnings.accept("Every impression has got a click, so the model has learned only positives.");
        }
        if (positives + join.count(JoinCount.NEGATIVES) == 0) {
            warnings.accept("No impression was learned, since no window has ended while --labels had clicks.");
        }
        if ((double) join.count(JoinCount.EARLY_LABELS) > many) {
            warnings.accept(counted(join.count(JoinCount.EARLY_LABELS))
                    + " labels are dated long before their impressions. Check that both feeds' times are in one zone.");
        }
        if ((double) unmatched > many) {
            warnings.accept(
                    counted(unmatched)
                            + " labels have no impression. That is harmless if --data is a sample. If --id is spelled in two ways, their impressions were learned as negatives.");
        }
        if ((double) late > many) {
            warnings.accept(
                    counted(late)
                            + " labels came late. Check --label-window, --out-of-order, and that both feeds' times are in one zone.");
        }
        if (join.count(JoinCount.UNOBSERVED_IMPRESSIONS) > 0) {
            warnings.accept(
                    counted(join.count(JoinCount.UNOBSERVED_IMPRESSIONS))
                            + " impressions were not learned, since their clicks would have come while --labels had a gap, or after its end.");
        }
        if (join.count(JoinCount.LATE_IMPRESSIONS) > 0) {
            warnings.accept(counted(join.count(JoinCount.LATE_IMPRESSIONS))
                    + " impressions came too late to be learned. Raise --out-of-order if they are no strays.");
        }
    }

    private static String counted(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }
}
