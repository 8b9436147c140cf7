package dev.flinkps.cli.internal.train;

import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_WAIT;

import dev.flinkps.cli.internal.progress.JobDisplay;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.labels.JoinStatus;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.spec.Spec;
import java.time.Duration;
import java.util.Locale;
import org.apache.flink.util.TimeUtils;

/** Adds to a job's display why a join is giving it nothing to learn. */
final class JoinDisplay extends AddingDisplay {
    private static final Duration SILENCE_TO_TELL = Duration.ofSeconds(5);
    private static final Duration TELL_EVERY = Duration.ofSeconds(10);
    private static final Duration TELL_SILENCE_EVERY = Duration.ofMinutes(1);

    private final Spec spec;
    private long quietUntil = System.nanoTime() + TELL_EVERY.toNanos();
    private long silenceQuietUntil = System.nanoTime();
    private long examples;
    private long waiting;

    JoinDisplay(JobDisplay display, Spec spec) {
        super(display);
        this.spec = spec;
    }

    @Override
    public void show(JobView.Status status, long nanos) {
        JoinStatus join = status.join();
        if (join.silence().compareTo(SILENCE_TO_TELL) >= 0 && join.waiting() > 0 && nanos - silenceQuietUntil >= 0) {
            silenceQuietUntil = nanos + TELL_SILENCE_EVERY.toNanos();
            if (status.heads().isEmpty()) {
                tellSilence(Feeds.in(spec).get(Feeds.in(spec).size() - 1), join);
            }
            status.heads().forEach((head, own) -> tellSilence(Feeds.ofHead(spec, head), own.join()));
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

    private void tellSilence(Spec feed, JoinStatus join) {
        if (join.silence().compareTo(SILENCE_TO_TELL) >= 0 && join.waiting() > 0) {
            say(String.format(
                    Locale.ROOT,
                    "Waiting for labels: %s has been silent for %d s, so %,d impressions are not yet learned. After %s (--label-wait), the oldest become dead letters.",
                    Terminal.printable(feed.get(LABELS)),
                    join.silence().toSeconds(),
                    join.waiting(),
                    TimeUtils.formatWithHighestUnit(feed.get(LABEL_WAIT))));
        }
    }
}
