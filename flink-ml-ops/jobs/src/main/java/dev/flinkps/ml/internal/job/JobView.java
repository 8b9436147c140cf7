package dev.flinkps.ml.internal.job;

import dev.flinkps.flink.Training;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.data.InputCounts;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.parser.NewColumns;
import dev.flinkps.ml.labels.JoinCount;
import dev.flinkps.ml.labels.JoinStatus;
import dev.flinkps.ml.labels.JoinedStream;
import dev.flinkps.ml.learn.ColumnHealth;
import dev.flinkps.ml.learn.RateWindow;
import dev.flinkps.ml.learn.ScoreHistory;
import dev.flinkps.ml.learn.ScoreWindow;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.publish.VersionTally;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a training job's accumulators.
 *
 * @param histories by the name of each of several heads, or under the empty name. None unless the scores are followed
 */
public record JobView(
        Training<?> training,
        List<String> heads,
        Map<String, ScoreHistory> histories,
        StreamInput.@Nullable Opened input,
        @Nullable DataStream<ScoredBatch> scores,
        @Nullable ColumnHealth health) {
    public JobView(Training<?> training) {
        this(training, List.of(), Map.of(), null, null, null);
    }

    /**
     * What the display shows of a job.
     *
     * @param join with several, their sums
     * @param heads with several, each one's own scores and join. The scores here are then empty
     * @param features the counts of the features from events, by their names
     */
    public record Status(
            Progress progress,
            Progress restored,
            List<ScoreWindow> windows,
            List<RateWindow> rates,
            List<RateWindow> calibration,
            JoinStatus join,
            long deadLetters,
            VersionTally versions,
            Map<String, Status> heads,
            Map<String, Long> features,
            Health health) {}

    /**
     * How the input compares with what the model was settled on.
     *
     * @param newColumns how many records have had each
     * @param leftOut how many records are no examples, by the names of those counts
     */
    public record Health(List<ColumnHealth.Shares> columns, Map<String, Long> newColumns, Map<String, Long> leftOut) {
        public static final Health UNKNOWN = new Health(List.of(), Map.of(), Map.of());
    }

    private Health healthIn(Map<String, Object> accumulators) {
        Map<String, Long> newColumns = new TreeMap<>();
        Map<String, Long> leftOut = new TreeMap<>();
        InputCounts.in(accumulators)
                .forEach((name, count) -> NewColumns.columnOf(name)
                        .ifPresentOrElse(column -> newColumns.put(column, count), () -> leftOut.put(name, count)));
        return new Health(health == null ? List.of() : health.read(accumulators), newColumns, leftOut);
    }

    public boolean isStream() {
        return input != null;
    }

    public Status read(Map<String, Object> accumulators) {
        Map<String, Status> ofHeads = new LinkedHashMap<>();
        heads.forEach(head -> ofHeads.put(head, read(accumulators, head, Map.of())));
        return read(accumulators, "", ofHeads);
    }

    private Status read(Map<String, Object> accumulators, String head, Map<String, Status> ofHeads) {
        ScoreHistory history = histories.get(head);
        return new Status(
                training.progress(accumulators),
                training.restoredProgress(accumulators),
                history == null ? List.of() : history.read(accumulators),
                history == null ? List.of() : history.rates(accumulators),
                history == null ? List.of() : history.calibration(accumulators),
                joinOf(accumulators, head),
                input == null ? 0 : input.stream().deadLetterCount(accumulators),
                training.versionTally(accumulators),
                ofHeads,
                Stream.of(FeatureStream.LATE, FeatureStream.REPEATS)
                        .filter(accumulators::containsKey)
                        .collect(Collectors.toMap(
                                name -> name,
                                name -> (Long) accumulators.getOrDefault(name, 0L),
                                Long::sum,
                                TreeMap::new)),
                head.isEmpty() ? healthIn(accumulators) : Health.UNKNOWN);
    }

    private JoinStatus joinOf(Map<String, Object> accumulators, String head) {
        Map<JoinCount, Long> counts = new EnumMap<>(JoinCount.class);
        Duration silence = Duration.ZERO;
        for (Map.Entry<String, JoinedStream> join :
                (input == null ? Map.<String, JoinedStream>of() : input.joins()).entrySet()) {
            if (head.isEmpty() || head.equals(join.getKey())) {
                JoinStatus status = join.getValue().status(accumulators);
                status.counts().forEach((what, count) -> counts.merge(what, count, Long::sum));
                silence = Collections.max(List.of(silence, status.silence()));
            }
        }
        return new JoinStatus(counts, silence);
    }
}
