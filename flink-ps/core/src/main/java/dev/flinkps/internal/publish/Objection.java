package dev.flinkps.internal.publish;

/** One reason for holding a version back. */
public record Objection(Cause cause, String reason) {
    /** Metrics count versions by it. */
    public enum Cause {
        /** A figure is outside its limits. */
        LIMIT,
        /** The loss is too far above the best. */
        WORSE,
        /** There is no figure to go by. */
        UNJUDGED,
        ROLLBACK,
        /** The labels have left their range, or the model has not recovered. */
        LABELS
    }
}
