package dev.flinkps.internal.protocol;

import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.worker.StopRule;
import java.util.List;

/** What follows the passes over a dataset that have ended. Workers and server 0 work it out alike, so it needs no message. */
public enum NextPass {
    EPOCH,
    CLOSING,
    NONE;

    public static NextPass after(List<Epoch> passes, int plannedEpochs, StopRule rule) {
        if (passes.isEmpty()) {
            return EPOCH;
        }
        Epoch last = passes.get(passes.size() - 1);
        if (wasClosing(last)) {
            return NONE;
        }
        if (last.number() + 1 < plannedEpochs && !rule.stopsAfter(passes)) {
            return EPOCH;
        }
        return rule.needsClosingPass(passes) ? CLOSING : NONE;
    }

    /** The protocol ends a closing pass as it ends an epoch, but users never see it as one. */
    public static boolean wasClosing(Epoch pass) {
        return pass.metrics().names().contains(Metrics.CLOSING_PASS);
    }
}
