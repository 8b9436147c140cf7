package dev.flinkps.internal.publish;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What the gates have found of a version.
 *
 * @param figures the judge's, which are all finite
 * @param best with this version counted, so that a later job can go on from it
 */
public record Ruling(List<Objection> objections, Map<String, Double> figures, Baseline best) {
    public static final Ruling NONE = new Ruling(List.of(), Map.of(), Baseline.NONE);

    public static Ruling against(Objection.Cause cause, String reason) {
        return new Ruling(List.of(new Objection(cause, reason)), Map.of(), Baseline.NONE);
    }

    public Ruling plus(Ruling other) {
        return new Ruling(
                Stream.concat(objections.stream(), other.objections.stream()).toList(),
                other.figures.isEmpty() ? figures : other.figures,
                other.best.number() == 0 ? best : other.best);
    }
}
