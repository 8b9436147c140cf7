package dev.flinkps.ml.data;

/** Which labels a reader accepts. A missing one is read as NaN. */
public enum Labels {
    /** 1 for the positive class, and 0 or -1 for the other. They are read as 1 and 0. */
    BINARY,
    /** As {@link #BINARY}, or none. For streams, in which an example without a label is only scored. */
    BINARY_OR_NONE,
    /** Any finite number, or none. For data that is only scored. */
    OPTIONAL;

    float checked(float label, String ifMissing) throws BadLine {
        if (this == OPTIONAL || (this == BINARY_OR_NONE && Float.isNaN(label))) {
            return label;
        }
        if (Float.isNaN(label)) {
            throw new BadLine(ifMissing);
        }
        if (label != 1 && label != 0 && label != -1) {
            throw new BadLine("the label is " + label + ", but two classes must be labelled 1 and 0, or 1 and -1");
        }
        return label == 1 ? 1 : 0;
    }
}
