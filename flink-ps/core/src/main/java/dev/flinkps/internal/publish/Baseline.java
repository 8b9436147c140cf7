package dev.flinkps.internal.publish;

import java.io.Serializable;

/**
 * The version with the lowest loss among those that have passed a judge.
 *
 * @param data the judge's fingerprint
 * @param number 0 until a version has passed
 */
public record Baseline(String data, long number, double loss) implements Serializable {
    public static final Baseline NONE = new Baseline("", 0, 0);

    public boolean isOn(String otherData) {
        return number > 0 && data.equals(otherData);
    }

    /** Stays with its own data, since a loss on other data says nothing. */
    public Baseline orBetter(Baseline other) {
        return other.isOn(data) && (number == 0 || other.loss < loss) ? other : this;
    }
}
