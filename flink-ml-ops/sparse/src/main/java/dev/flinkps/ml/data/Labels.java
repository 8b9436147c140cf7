package dev.flinkps.ml.data;

/** Which labels a reader accepts. */
public enum Labels {
    /** 1 for the positive class, and 0 or -1 for the other. They are read as 1 and 0. */
    BINARY,
    /** Any finite number, or none, which is read as NaN. For data that is only scored. */
    OPTIONAL
}
