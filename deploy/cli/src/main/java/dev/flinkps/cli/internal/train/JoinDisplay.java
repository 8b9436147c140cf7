package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.progress.JobDisplay;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.labels.JoinStatus;
import dev.flinkps.publish.VersionTally;
import java.time.Duration;
import java.util.Locale;
import org.apache.flink.util.TimeUtils;

/** Adds to a job's display why a join is giving it nothing to learn. */
final class JoinDisplay implements JobDisplay {
    private static final Duration SILENCE_TO_TELL = Duration.ofSeconds(5);
    private static final Duration TELL_EVERY = Duration.ofSeconds(10);
    private static final Duration TELL_SILENCE_EVERY = Duration.ofMinutes(1);

    private final JobDisplay display;
    private final String labels;
    private final Duration longestWait;
    private long quietUntil = System.nanoTime() + TELL_EVERY.toNanos();
    private long silenceQuietUntil = System.nanoTime();
    private long examples;
    private long waiting;

    JoinDisplay(JobDisplay display, String labels, Duration longestWait) {
        this.display = display;
        this.labels = labels;
        this.longestWait = longestWait;
    }

    @Override
    public void show(JobView.Status status, long nanos) {
        JoinStatus join = status.join();
        if (join.silence().compareTo(SILENCE_TO_TELL) >= 0 && join.waiting() > 0 && nanos - silenceQuietUntil >= 0) {
            silenceQuietUntil = nanos + TELL_SILENCE_EVERY.toNanos();
            say(String.format(
                    Locale.ROOT,
                    "Waiting for labels: %s has been silent for %d s, so %,d impressions are not yet learned. After %s (--label-wait), the oldest become dead letters.",
                    Terminal.printable(labels),
                    join.silence().toSeconds(),
                    join.waiting(),
                    TimeUtils.formatWithHighestUnit(longestWait)));
        }
        if (nanos - quietUntil >= 0) {
            if (status.progress().examples() == examples && join.waiting() > waiting) {
                say(String.format(
                        Locale.ROOT, "%,d impressions are waiting for their windows to end.", join.waiting()));
            }
            quietUntil = nanos + TELL_EVERY.toNanos();
            examples = status.progress().examples();
            waiting = join.waiting();
        }
        display.show(status, nanos);
    }

    @Override
    public void showEpochs(Progress progress) {
        display.showEpochs(progress);
    }

    @Override
    public void showLastVersions(VersionTally versions) {
        display.showLastVersions(versions);
    }

    @Override
    public void say(String message) {
        display.say(message);
    }

    @Override
    public void clear() {
        display.clear();
    }
}
