package dev.flinkps.internal.lookup;

import java.io.Closeable;
import java.io.IOException;

/** Where the segments of a lookup table are written. */
public interface SegmentLog extends Closeable {
    /** A number that no generation here has had, and that is higher than theirs. */
    long newGeneration() throws IOException;

    /** Returns when the segment is durable. */
    void append(Segment segment) throws IOException;

    /** Removes all generations before this one, which is whole. */
    void dropBefore(long generation) throws IOException;
}
