package dev.flinkps.ml.labels;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Numbered arrays of bytes in each of the key groups that a subtask has. Those are numbered from 0 here. */
interface Pages {
    int groups();

    /** The group to which Flink sends the records with this id. */
    int groupOf(String id);

    byte @Nullable [] get(int group, long number) throws IOException;

    void put(int group, long number, byte[] page) throws IOException;

    void remove(int group, long number) throws IOException;
}
