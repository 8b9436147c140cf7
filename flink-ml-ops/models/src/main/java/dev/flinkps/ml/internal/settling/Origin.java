package dev.flinkps.ml.internal.settling;

import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;

import dev.flinkps.ml.spec.Spec;

/** What a run goes on from, with the spec that was stored there. */
public record Origin(Kind kind, Spec spec) {
    public static final Origin NOTHING = new Origin(Kind.NOTHING, Spec.EMPTY);

    public enum Kind {
        NOTHING,
        MODEL,
        CHECKPOINT
    }

    public boolean isRestore() {
        return kind == Kind.CHECKPOINT;
    }

    /** Weights that were learned without a schema mean nothing under one. */
    public boolean settlesColumns() {
        return kind == Kind.NOTHING || (kind == Kind.MODEL && spec.has(SCHEMA));
    }
}
