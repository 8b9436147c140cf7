package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.terminal.Report;
import dev.flinkps.data.BadInputException;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.learn.Learner;
import java.io.PrintWriter;
import java.util.Locale;

/** The end of a run that has learned no labelled example, and so has saved no model. */
final class NothingLearned {
    private NothingLearned() {}

    static boolean describes(JobView.Status end) {
        return !hasLoss(end.progress()) && !hasLoss(end.restored());
    }

    private static boolean hasLoss(Progress progress) {
        return progress.metrics().count(Learner.LOSS) > 0;
    }

    /** It is no fault if the run was asked to score, or if it was stopped before its examples came. */
    static void review(JobView.Status end, boolean inputEnds, boolean scores, Report report, PrintWriter err) {
        long examples = Math.max(end.progress().examples(), end.restored().examples());
        boolean waits = !inputEnds
                && examples == 0
                && (end.deadLetters() == 0 || end.join().waiting() > 0);
        if (!waits && !(scores && examples > 0)) {
            throw new BadInputException("No model was saved, since " + reason(end, examples));
        }
        err.println("No labelled example was learned, so no model was saved.");
        report.put("examples", examples);
    }

    private static String reason(JobView.Status end, long examples) {
        if (examples > 0) {
            return String.format(
                    Locale.ROOT,
                    "none of the %,d examples had a label to learn. Name its column with --label, or pass --predictions to score them.",
                    examples);
        }
        return end.deadLetters() > 0
                ? String.format(
                        Locale.ROOT,
                        "nothing was learned, and %,d records were dead letters. Check --format, or pass --dead-letters DIR to see the reasons.",
                        end.deadLetters())
                : "the input had no example to learn.";
    }
}
