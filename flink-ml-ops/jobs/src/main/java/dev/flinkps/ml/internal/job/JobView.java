package dev.flinkps.ml.internal.job;

import dev.flinkps.flink.Training;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.labels.JoinStatus;
import dev.flinkps.ml.labels.JoinedStream;
import dev.flinkps.ml.learn.RateWindow;
import dev.flinkps.ml.learn.ScoreHistory;
import dev.flinkps.ml.learn.ScoreWindow;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.publish.VersionTally;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Reads a training job's accumulators. */
public record JobView(
        Training<?> training,
        @Nullable ScoreHistory history,
        StreamInput.@Nullable Opened input,
        @Nullable DataStream<ScoredBatch> scores) {
    public JobView(Training<?> training) {
        this(training, null, null, null);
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

    public Status read(Map<String, Object> accumulators) {
        JoinedStream joined = input == null ? null : input.joined();
        return new Status(
                training.progress(accumulators),
                training.restoredProgress(accumulators),
                history == null ? List.of() : history.read(accumulators),
                history == null ? List.of() : history.rates(accumulators),
                history == null ? List.of() : history.calibration(accumulators),
                joined == null ? new JoinStatus(Map.of(), Duration.ZERO) : joined.status(accumulators),
                input == null ? 0 : input.stream().deadLetterCount(accumulators),
                training.versionTally(accumulators));
    }
}
