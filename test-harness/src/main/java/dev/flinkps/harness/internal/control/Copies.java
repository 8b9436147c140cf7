package dev.flinkps.harness.internal.control;

import java.io.IOException;
import org.apache.flink.util.InstantiationUtil;

/** Copies the user's code as Flink does when it ships a job, so that tasks share no fields. */
public final class Copies {
    private Copies() {}

    @SuppressWarnings("TypeParameterUnusedInFormals")
    public // Each caller reads back what it serialized itself.
    static <T> T deserialize(byte[] bytes) {
        try {
            return InstantiationUtil.deserializeObject(
                    bytes, Thread.currentThread().getContextClassLoader());
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException("The plan could not be copied.", e);
        }
    }
}
