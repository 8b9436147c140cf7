package dev.flinkps.publish;

import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.settings.Limits;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a version must show to a {@link Judge} before readers get it. Its loss is compared with the lowest of all versions that have
 * passed, so that many small steps down cannot add up. Immutable.
 */
public final class Gate implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final double USUAL_TOLERANCE = 0.05;
    /** The most that the rows which a judge requests may take, at 40 bytes for each key and 4 for each value. */
    public static final long MOST_ROW_BYTES = 256 << 20;

    private final Judge judge;
    private final double tolerance;
    private final TreeMap<String, Limits> limits;

    private Gate(Judge judge, double tolerance, Map<String, Limits> limits) {
        this.judge = judge;
        this.tolerance = tolerance;
        this.limits = new TreeMap<>(limits);
    }

    /** With the {@link #USUAL_TOLERANCE} and no limits. */
    public static Gate of(Judge judge) {
        return new Gate(judge, USUAL_TOLERANCE, Map.of());
    }

    /** How much higher than the lowest so far a version's loss may be: 0.05 is 5%. */
    public Gate withTolerance(double share) {
        Check.that(share >= 0 && Double.isFinite(share), "a gate's tolerance must be 0 or more, but is " + share);
        return new Gate(judge, share, limits);
    }

    /** Also holds a version back if one of the judge's figures is outside this range. Either end may be infinite. */
    public Gate withLimits(String figure, double least, double most) {
        Map<String, Limits> more = new TreeMap<>(limits);
        more.put(figure, checked(figure, least, most));
        return new Gate(judge, tolerance, more);
    }

    static Limits checked(String name, double least, double most) {
        Check.that(!name.isEmpty() && !Double.isNaN(least) && !Double.isNaN(most), "a gate needs a metric and a limit");
        Check.that(least <= most, "a gate's lower limit " + least + " is above its upper limit " + most);
        return new Limits(least, most);
    }

    public Judge judge() {
        return judge;
    }

    public double tolerance() {
        return tolerance;
    }

    /** Says in words which limits these figures break. A figure that has limits and is missing breaks them. */
    public List<String> breaches(Map<String, Double> figures) {
        List<String> found = new ArrayList<>();
        limits.forEach((figure, range) -> {
            Double value = figures.get(figure);
            if (value == null) {
                found.add("the judge gives no " + figure + ", only " + figures.keySet());
            } else {
                range.breach(figure + " on the gate's data", value).ifPresent(found::add);
            }
        });
        return found;
    }
}
