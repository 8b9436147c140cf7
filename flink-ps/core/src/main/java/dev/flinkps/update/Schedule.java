package dev.flinkps.update;

import dev.flinkps.internal.check.Check;
import java.io.Serializable;

/** A learning rate as a function of the round. It has no state, so that a restore cannot restart it. */
@FunctionalInterface
public interface Schedule extends Serializable {
    double rate(long round);

    static Schedule constant(double rate) {
        Check.positive("learning rate", rate);
        return round -> rate;
    }

    /** Multiplies the rate by {@code factor} after every {@code rounds} rounds. */
    static Schedule stepDecay(double rate, long rounds, double factor) {
        Check.positive("learning rate", rate);
        Check.positive("rounds", (double) rounds);
        Check.positive("factor", factor);
        return round -> rate * StrictMath.pow(factor, (double) Math.floorDiv(round, rounds));
    }

    /** {@code rate / sqrt(1 + round / rounds)}. */
    static Schedule inverseSqrt(double rate, long rounds) {
        Check.positive("learning rate", rate);
        Check.positive("rounds", (double) rounds);
        return round -> rate / Math.sqrt(1 + (double) round / rounds);
    }

    /** Half a cosine from {@code rate} down to {@code finalRate} over {@code rounds} rounds, and level after that. */
    static Schedule cosine(double rate, double finalRate, long rounds) {
        Check.positive("learning rate", rate);
        Check.notNegative("final rate", finalRate);
        Check.positive("rounds", (double) rounds);
        return round -> finalRate
                + (rate - finalRate) * (1 + StrictMath.cos(Math.PI * Math.min(1, (double) round / rounds))) / 2;
    }

    /** This schedule, scaled up linearly over the first {@code rounds} rounds. */
    default Schedule withWarmUp(long rounds) {
        Check.positive("rounds", (double) rounds);
        return round -> rate(round) * Math.min(1, (round + 1.0) / rounds);
    }
}
