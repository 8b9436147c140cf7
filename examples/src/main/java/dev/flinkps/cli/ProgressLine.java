package dev.flinkps.cli;

import dev.flinkps.data.Dataset;
import dev.flinkps.flink.Training;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.linear.LogisticRegression;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.jspecify.annotations.Nullable;

/** Shows a running job: a line that is redrawn on a terminal, or repeated now and then in a log, and each epoch's end. */
final class ProgressLine {
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration LOG_EVERY = Duration.ofSeconds(5);
    private static final String CLEAR_LINE = "\r\033[K";

    private record Sample(long nanos, Progress progress) {}

    private final PrintWriter err;
    private final int epochs;
    /** Java cannot tell whether standard error is a terminal, so the launcher says. */
    private final boolean redraws = Boolean.getBoolean("flinkps.terminal");

    private @Nullable Sample first;
    private @Nullable Sample shown;
    private int epochsShown;

    ProgressLine(PrintWriter err, int epochs) {
        this.err = err;
        this.epochs = epochs;
    }

    /** Returns when the job has ended, and throws what it failed with. */
    void follow(JobClient job, Training<?> training) throws InterruptedException, ExecutionException {
        CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
        try {
            while (!ends(result)) {
                poll(job, training).ifPresent(progress -> show(progress, System.nanoTime()));
            }
        } finally {
            clear();
        }
    }

    private static boolean ends(CompletableFuture<?> result) throws InterruptedException, ExecutionException {
        try {
            result.get(POLL.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        }
    }

    private static Optional<Progress> poll(JobClient job, Training<?> training) throws InterruptedException {
        try {
            return Optional.of(training.progress(job).get(POLL.toMillis(), TimeUnit.MILLISECONDS));
        } catch (ExecutionException | TimeoutException | IllegalStateException e) {
            // The job is starting or ending. If it has failed, its result says why.
            return Optional.empty();
        }
    }

    void show(Progress progress, long nanos) {
        showEpochs(progress);
        Sample now = new Sample(nanos, progress);
        if (first == null || shown == null) {
            first = progress.examples() > 0 ? now : null;
            shown = first;
        } else if (progress.examples() > shown.progress.examples()
                && (redraws || nanos - shown.nanos >= LOG_EVERY.toNanos())) {
            clear();
            err.print(describe(first, shown, now) + (redraws ? "" : System.lineSeparator()));
            err.flush();
            shown = now;
        }
    }

    private String describe(Sample start, Sample last, Sample now) {
        double seconds = (now.nanos - start.nanos) / 1e9;
        double done = fraction(now);
        double left = seconds * (1 - done) / (done - fraction(start));
        Metrics before = last.progress.metrics();
        Metrics after = now.progress.metrics();
        String loss = LogisticRegression.LOG_LOSS;
        return String.format(
                Locale.ROOT,
                "%3.0f%%  %,d examples  %,.0f examples/s  loss %.4f  %s left",
                100 * done,
                now.progress.examples(),
                (now.progress.examples() - start.progress.examples()) / seconds,
                (after.sum(loss) - before.sum(loss)) / (after.count(loss) - before.count(loss)),
                Double.isFinite(left) ? clock(Duration.ofSeconds(Math.round(left))) : "?");
    }

    private double fraction(Sample sample) {
        return Math.min(1, sample.progress.metrics().sum(Dataset.FRACTION_READ) / epochs);
    }

    private static String clock(Duration time) {
        return String.format(Locale.ROOT, "%d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart());
    }

    /** Prints the epochs that have ended since the last call. */
    void showEpochs(Progress progress) {
        for (Epoch epoch : progress.recentEpochs()) {
            if (epoch.number() >= epochsShown) {
                clear();
                err.printf(
                        Locale.ROOT,
                        "epoch %d/%d  %,d examples  loss %.4f%n",
                        epoch.number() + 1,
                        epochs,
                        epoch.examples(),
                        epoch.metrics().mean(LogisticRegression.LOG_LOSS));
                epochsShown = epoch.number() + 1;
            }
        }
    }

    private void clear() {
        err.print(redraws ? CLEAR_LINE : "");
        err.flush();
    }
}
