package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.server.ServerPlan;
import java.io.Serializable;

/** The settings that {@link dev.flinkps.publish.Publishing} documents. Zero or empty means not set. */
public record CutRule(long rounds, int epochs, long millis, int fullEvery, String gateMetric, double gateLimit)
        implements Serializable {
    /** The rule for a job of this kind, in which a stream's epochs are rounds. */
    public CutRule fitTo(ServerPlan plan, boolean program) {
        if (program && epochs == 0) {
            throw new BadInputException("A program publishes at its barriers. Use Publishing.everyEpochs.");
        }
        if (plan.streaming() && epochs > 0 && plan.roundsPerEpoch() == 0) {
            throw new BadInputException("This stream has no epochs to publish at. Publish by rounds or by time.");
        }
        return plan.streaming() && epochs > 0
                ? new CutRule((long) epochs * plan.roundsPerEpoch(), 0, 0, fullEvery, gateMetric, gateLimit)
                : this;
    }
}
