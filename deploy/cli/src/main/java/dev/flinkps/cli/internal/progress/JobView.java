package dev.flinkps.cli.internal.progress;

import dev.flinkps.flink.Training;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.labels.JoinStatus;
import dev.flinkps.ml.labels.JoinedStream;
import dev.flinkps.ml.learn.RateWindow;
import dev.flinkps.ml.learn.ScoreHistory;
import dev.flinkps.ml.learn.ScoreWindow;
import dev.flinkps.publish.VersionTally;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a training job's accumulators. */
public record JobView(
        Training<?> training,
        @Nullable ScoreHistory history,
        @Nullable ExampleStream input,
        @Nullable JoinedStream joined) {
    public JobView(Training<?> training, @Nullable ScoreHistory history, @Nullable ExampleStream input) {
        this(training, history, input, null);
    }

    public record Status(
            Progress progress,
            Progress restored,
            List<ScoreWindow> windows,
            List<RateWindow> rates,
            List<RateWindow> calibration,
            JoinStatus join,
            long deadLetters,
            VersionTally versions) {}

    public boolean isStream() {
        return input != null;
    }

    Status read(Map<String, Object> accumulators) {
        return new Status(
                training.progress(accumulators),
                training.restoredProgress(accumulators),
                history == null ? List.of() : history.read(accumulators),
                history == null ? List.of() : history.rates(accumulators),
                history == null ? List.of() : history.calibration(accumulators),
                joined == null ? new JoinStatus(Map.of(), Duration.ZERO) : joined.status(accumulators),
                input == null ? 0 : input.deadLetterCount(accumulators),
                training.versionTally(accumulators));
    }
}
