package dev.flinkps.cli.internal.progress;

import dev.flinkps.cli.internal.report.ModelSummary;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.data.Dataset;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.publish.VersionInfo;
import dev.flinkps.publish.VersionTally;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Shows a running job: a line that is redrawn on a terminal, or repeated now and then in a log, each epoch's end, and each version that is held back. */
public final class ProgressLine implements JobDisplay {
    private static final Duration LOG_EVERY = Duration.ofSeconds(5);
    private static final int HELD_BACK_AT_ONCE = 5;
    private static final String CLEAR_LINE = "\r\033[K";

    private record Sample(long nanos, Progress progress, long deadLetters) {}

    private final PrintWriter err;
    /** Zero for a stream. */
    private final int epochs;
    /** Java cannot tell whether standard error is a terminal, so the launcher says. */
    private final boolean redraws = Boolean.getBoolean("flinkps.terminal");

    private @Nullable Sample first;
    private @Nullable Sample shown;
    private int epochsShown;
    private long heldBackShown;

    public ProgressLine(PrintWriter err, int epochs) {
        this.err = err;
        this.epochs = epochs;
    }

    @Override
    public void show(JobView.Status status, long nanos) {
        showEpochs(status.progress());
        showHeldBack(status.versions());
        Sample now = new Sample(nanos, status.progress(), status.deadLetters());
        if (first == null || shown == null) {
            first = now.progress.examplesRead() > 0 || epochs == 0 ? now : null;
            shown = first;
        } else if ((now.progress.examplesRead() > shown.progress.examplesRead() || now.deadLetters > shown.deadLetters)
                && (redraws || nanos - shown.nanos >= LOG_EVERY.toNanos())) {
            clear();
            err.print((epochs == 0 ? describeStream(shown, now, status) : describe(first, shown, now))
                    + describe(status.versions())
                    + (redraws ? "" : System.lineSeparator()));
            err.flush();
            shown = now;
        }
    }

    private static String describe(VersionTally versions) {
        return (versions.lastPassed() == 0 ? "" : "  version " + versions.lastPassed())
                + (versions.heldBack() == 0 ? "" : String.format(Locale.ROOT, "  %,d held back", versions.heldBack()));
    }

    private void showHeldBack(VersionTally versions) {
        List<VersionInfo> recent = versions.recentHeldBack();
        for (VersionInfo held : recent.subList(Math.max(0, recent.size() - HELD_BACK_AT_ONCE), recent.size())) {
            if (held.number() > heldBackShown) {
                say("Version " + held.number() + " is held back: "
                        + Terminal.printable(String.join("; ", held.reasons())) + ".");
                heldBackShown = held.number();
            }
        }
    }

    @Override
    public void showLastVersions(VersionTally versions) {
        showHeldBack(versions);
        if (versions.newestIfHeldBack().isPresent()) {
            say("Warning: The last version was held back, and "
                    + (versions.passed() == 0 ? "none of this run has passed" : "readers keep an earlier one")
                    + ".");
        }
    }

    private static String qualityOf(JobView.Status status) {
        return status.windows().stream()
                .reduce((a, b) -> b)
                .map(window -> figure("loss %.4f", window.loss())
                        + figure("AUC %.3f", window.auc())
                        + figure("accuracy %.3f", window.accuracy()))
                .orElse("");
    }

    private static String describeStream(Sample last, Sample now, JobView.Status status) {
        String quality = qualityOf(status)
                + status.heads().entrySet().stream()
                        .filter(head -> !head.getValue().windows().isEmpty())
                        .map(head -> "  " + Terminal.printable(head.getKey()) + ":" + qualityOf(head.getValue()))
                        .collect(Collectors.joining());
        return String.format(
                Locale.ROOT,
                "%,d examples  %,.0f examples/s%s  %,d dead letters",
                now.progress.examples(),
                rate(last, now),
                quality,
                now.deadLetters);
    }

    /** Empty for a figure that the model or the run does not have. */
    private static String figure(String format, double value) {
        return Double.isNaN(value) ? "" : "  " + String.format(Locale.ROOT, format, value);
    }

    private static double rate(Sample from, Sample to) {
        return (to.progress.examples() - from.progress.examples()) / ((to.nanos - from.nanos) / 1e9);
    }

    private String describe(Sample start, Sample last, Sample now) {
        if (now.progress.metrics().count(Metrics.CLOSING_PASS) > 0) {
            return "Going back to the best epoch";
        }
        double done = fraction(now);
        double left = (now.nanos - start.nanos) / 1e9 * (1 - done) / (done - fraction(start));
        Metrics before = last.progress.metrics();
        Metrics after = now.progress.metrics();
        String loss = Learner.LOSS;
        return String.format(
                Locale.ROOT,
                "%3.0f%%  %,d examples  %,.0f examples/s%s  %s left",
                100 * done,
                ModelSummary.learned(now.progress),
                rate(start, now),
                figure("loss %.4f", (after.sum(loss) - before.sum(loss)) / (after.count(loss) - before.count(loss))),
                Double.isFinite(left) ? clock(Duration.ofSeconds(Math.round(left))) : "?");
    }

    private double fraction(Sample sample) {
        return Math.min(1, sample.progress.metrics().sum(Dataset.FRACTION_READ) / epochs);
    }

    private static String clock(Duration time) {
        return String.format(Locale.ROOT, "%d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart());
    }

    @Override
    public void showEpochs(Progress progress) {
        for (Epoch epoch : progress.recentEpochs()) {
            if (epochs > 0 && epoch.number() >= epochsShown) {
                say(String.format(
                                Locale.ROOT,
                                "epoch %d/%d  %,d examples  loss %.4f",
                                epoch.number() + 1,
                                epochs,
                                ModelSummary.learned(epoch.examples(), epoch.metrics()),
                                epoch.metrics().mean(Learner.LOSS))
                        + figure("validation loss %.4f", epoch.metrics().mean(Learner.VALIDATION_LOSS)));
                epochsShown = epoch.number() + 1;
            }
        }
    }

    @Override
    public void say(String message) {
        clear();
        err.println(message);
        err.flush();
    }

    @Override
    public void clear() {
        err.print(redraws ? CLEAR_LINE : "");
        err.flush();
    }
}
