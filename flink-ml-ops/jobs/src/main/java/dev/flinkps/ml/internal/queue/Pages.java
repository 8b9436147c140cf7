package dev.flinkps.ml.internal.queue;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Numbered arrays of bytes in each of the key groups that a subtask has. Those are numbered from 0 here. */
public interface Pages {
    int groups();

    byte @Nullable [] get(int group, long number) throws IOException;

    void put(int group, long number, byte[] page) throws IOException;

    void remove(int group, long number) throws IOException;
}
