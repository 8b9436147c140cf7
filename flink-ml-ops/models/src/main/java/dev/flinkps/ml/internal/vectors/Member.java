package dev.flinkps.ml.internal.vectors;

import org.jspecify.annotations.Nullable;

/** What a {@link VectorIndex} holds beside a vector. */
public abstract class Member {
    // Only the thread that changes the index uses these.
    @Nullable
    Cluster cluster;

    int place;

    /** How far its vector has moved, at most, since it was put into its cluster. */
    float drift;

    /** Of members with equal scores, the first by name wins. */
    public abstract String name();
}
