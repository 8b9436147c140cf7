package dev.flinkps.ml.learn;

import dev.flinkps.data.BadInputException;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Loss, AUC and accuracy over windows of examples. The latest window is in Flink's metrics, and a history of bounded
 * length in the job's accumulators: as it grows, its points become means over several windows.
 */
public final class ScoreHistory {
    static final String RATES = " rates";

    private final String name;

    private ScoreHistory(String name) {
        this.name = name;
    }

    /** Adds a task that judges each {@code window} labelled examples, from 10 to a million. Its uids start with the name. */
    public static ScoreHistory of(DataStream<ScoredBatch> scores, String name, int window) {
        return of(scores, name, window, 1);
    }

    /** Likewise where only this share of the negatives is learned. Predicted and actual rates are then those of all examples. */
    public static ScoreHistory of(DataStream<ScoredBatch> scores, String name, int window, double negativeRate) {
        if (window < 10 || window > 1_000_000) {
            throw new BadInputException("The window must be from 10 to 1000000 examples, but is " + window + ".");
        }
        scores.map(ScoredBatch::withoutIds)
                .name("drop ids")
                .uid(name + "/drop-ids")
                .setParallelism(scores.getParallelism())
                .transform(name, Types.VOID, new ScoreWindowOperator(name, window, negativeRate))
                .uid(name + "/windows")
                .setParallelism(1)
                .setMaxParallelism(1)
                .disableChaining();
        return new ScoreHistory(name);
    }

    /** Up to 512 points, oldest first, from the accumulators of a job that runs or has ended. */
    public List<ScoreWindow> read(Map<String, Object> accumulators) {
        return ScoreWindow.unflatten((double[]) accumulators.getOrDefault(name, new double[0]));
    }

    /** The mean prediction and the mean label over time, in up to 256 points. */
    public List<RateWindow> rates(Map<String, Object> accumulators) {
        return sums(accumulators).windows();
    }

    /** The same over all examples so far, by rising bands of their margin. None unless labels are 1 and 0. */
    public List<RateWindow> calibration(Map<String, Object> accumulators) {
        return sums(accumulators).bands();
    }

    private RateSums sums(Map<String, Object> accumulators) {
        return new RateSums((double[]) accumulators.getOrDefault(name + RATES, new double[0]));
    }
}
