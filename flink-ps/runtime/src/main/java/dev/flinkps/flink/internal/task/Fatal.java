package dev.flinkps.flink.internal.task;

import dev.flinkps.data.BadInputException;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.function.ThrowingRunnable;

/** Ends the job on a {@link BadInputException}: a restart would only meet the same input again. */
public final class Fatal {
    private Fatal() {}

    public static <E extends Exception> void ifBadInput(ThrowingRunnable<E> action) throws E {
        try {
            action.run();
        } catch (BadInputException e) {
            throw new SuppressRestartsException(e);
        }
    }
}
