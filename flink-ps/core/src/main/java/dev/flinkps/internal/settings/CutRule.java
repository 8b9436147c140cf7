package dev.flinkps.internal.settings;

import java.io.Serializable;
import java.util.Set;

/** The settings that {@link dev.flinkps.publish.Publishing} documents. Zero or empty means not set. */
public record CutRule(long rounds, int epochs, long millis, int fullEvery, Set<String> halved, Checks checks)
        implements Serializable {
    /**
     * What server 0 checks of each version by itself.
     *
     * @param metric whose mean must be within the limit
     * @param labels whether the label gate is on
     * @param accepted a version that the label gate has held back for a change which is real
     * @param required a metric that must have been recorded
     */
    public record Checks(String metric, Limits limit, boolean labels, long accepted, String required)
            implements Serializable {
        public static final Checks DEFAULT = new Checks("", Limits.NONE, true, 0, "");

        public Checks limiting(String newMetric, Limits newLimit) {
            return new Checks(newMetric, newLimit, labels, accepted, required);
        }

        public Checks watchingLabels(long newAccepted) {
            return new Checks(metric, limit, true, newAccepted, required);
        }

        public Checks ignoringLabels() {
            return new Checks(metric, limit, false, 0, required);
        }

        public Checks requiring(String recorded) {
            return new Checks(metric, limit, labels, accepted, recorded);
        }

        public boolean isGate() {
            return labels || !metric.isEmpty();
        }
    }

    public CutRule with(Checks others) {
        return new CutRule(rounds, epochs, millis, fullEvery, halved, others);
    }
}
