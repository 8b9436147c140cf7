package dev.flinkps.ml.internal.nets;

/** How a history enters a net. */
public enum Pooling {
    /** Its elements are weighed by their places, and by attention to the candidate. */
    ATTENTION,
    /** They are weighed by their places alone. */
    PLACES,
    /** Each place is an input of its own, with the newest last. */
    NONE
}
