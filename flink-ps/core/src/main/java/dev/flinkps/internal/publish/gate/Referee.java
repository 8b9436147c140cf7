package dev.flinkps.internal.publish.gate;

import dev.flinkps.internal.publish.Baseline;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Objection;
import dev.flinkps.internal.publish.Ruling;
import dev.flinkps.internal.settings.Limits;
import dev.flinkps.publish.Gate;
import dev.flinkps.publish.Judge;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** Compares each judged version with the best that has passed. Whoever commits has one, and keeps its baseline in checkpoints. */
public final class Referee implements Serializable {
    private static final long serialVersionUID = 1L;

    private final double tolerance;
    private Baseline best;

    public Referee(Gate gate) {
        tolerance = gate.tolerance();
        best = new Baseline(gate.judge().fingerprint(), 0, 0);
    }

    /** Takes a baseline from a checkpoint or a destination, if it is on the same data and better. */
    public void recall(Baseline earlier) {
        best = best.orBetter(earlier);
    }

    public Baseline best() {
        return best;
    }

    public Commit rule(Commit version) {
        Double loss = version.ruling().figures().get(Judge.LOSS);
        List<Objection> objections = List.of();
        if (loss != null && best.number() > 0 && loss > best.loss() + tolerance * Math.abs(best.loss())) {
            objections = List.of(new Objection(
                    Objection.Cause.WORSE,
                    Judge.LOSS + " on the gate's data is " + Limits.shown(loss) + ", more than "
                            + Limits.shown(100 * tolerance) + "% above the " + Limits.shown(best.loss())
                            + " of version " + best.number()));
        } else if (loss != null && !version.heldBack()) {
            recall(new Baseline(best.data(), version.number(), loss));
        }
        return version.ruled(new Ruling(objections, Map.of(), best));
    }
}
