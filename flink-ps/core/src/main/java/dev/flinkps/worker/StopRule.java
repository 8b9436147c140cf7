package dev.flinkps.worker;

import dev.flinkps.internal.check.Check;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Progress;
import java.io.Serializable;
import java.util.List;

/** Ends training on a dataset before its last epoch. The model is the one of the epoch that ended it, unless a closing pass changes it. */
@FunctionalInterface
public interface StopRule extends Serializable {
    /**
     * Every worker and a server ask this, so it must depend on its argument alone.
     *
     * @param epochs the last 100 that ended, oldest first, and at least one
     */
    boolean stopsAfter(List<Epoch> epochs);

    /**
     * Whether the workers read the data once more when training has ended, by this rule or at its last epoch. They can
     * push to every row again, for example to take it back to an earlier value. The pass is no epoch: its examples are not
     * counted, and what workers record in it is dropped. See {@link Step#isClosingPass}.
     *
     * @param epochs as for {@link #stopsAfter}
     */
    default boolean needsClosingPass(List<Epoch> epochs) {
        return false;
    }

    /** Stops when the mean of a metric has had no new low for this many epochs, from 1 to 99. */
    static StopRule noImprovement(String metric, int patience) {
        Check.between("the patience", patience, 1, Progress.RECENT_EPOCHS - 1);
        return epochs -> {
            int best = -1;
            double lowest = Double.POSITIVE_INFINITY;
            for (int i = 0; i < epochs.size(); i++) {
                if (epochs.get(i).metrics().mean(metric) < lowest) {
                    lowest = epochs.get(i).metrics().mean(metric);
                    best = i;
                }
            }
            return best >= 0 && epochs.size() - 1 - best >= patience;
        };
    }
}
