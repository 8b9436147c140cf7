package dev.flinkps.internal.labels;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;

/**
 * A cumulative sum (CUSUM): it grows while the labels are out of range, and shrinks while they are in it. Once it has reached its
 * limit, it stays proven until it is back at 0.
 */
final class Evidence {
    private double sum;
    private boolean proven;

    /** Returns whether this has proven it. */
    boolean add(double more, double limit) {
        boolean before = proven;
        sum = Math.max(0, Math.min(limit, sum + more));
        proven = sum >= limit || (proven && sum > 0);
        return proven && !before;
    }

    boolean isOpen() {
        return sum > 0;
    }

    boolean isProven() {
        return proven;
    }

    void write(WireWriter out) {
        out.number(Double.doubleToLongBits(sum)).flag(proven);
    }

    static Evidence read(WireReader in) {
        Evidence evidence = new Evidence();
        evidence.sum = Double.longBitsToDouble(in.number());
        evidence.proven = in.flag();
        return evidence;
    }
}
