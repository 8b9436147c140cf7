package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.parser.LabelRule;

/** Which labels a reader accepts. A missing one is read as NaN. */
public enum Labels {
    /** 1 for the positive class, and 0 or -1 for the other. They are read as 1 and 0. */
    BINARY,
    /** As {@link #BINARY}, or none. For streams, in which an example without a label is only scored. */
    BINARY_OR_NONE,
    /** Any finite number, or one of the format's classes. */
    NUMBER,
    /** As {@link #NUMBER}, or none. */
    NUMBER_OR_NONE,
    /** Any label, or none, unchecked; nor is a weight needed. For data that is only scored. */
    OPTIONAL;

    /** The same, where a label may also be missing. */
    public Labels orNone() {
        return valueOf(LabelRule.valueOf(name()).orNone().name());
    }
}
