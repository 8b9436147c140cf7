package dev.flinkps.update;

/** How several pushes to one cell become one: within a batch, and across the workers of a synchronous round. */
public enum Merge {
    SUM,
    MAX,
    MIN,
    /** The later push of a batch, and the push of the highest worker. */
    LAST;

    /** Combines two pushes to one cell. */
    public float apply(float earlier, float later) {
        if (this == SUM) {
            return earlier + later;
        }
        // A push that is not finite must reach the check for it, and not hide behind a finite one.
        if (!Float.isFinite(earlier) || !Float.isFinite(later)) {
            return Float.isFinite(earlier) ? later : earlier;
        }
        return this == LAST ? later : this == MAX ? Math.max(earlier, later) : Math.min(earlier, later);
    }
}
