package dev.flinkps.cli.internal.progress;

import dev.flinkps.metric.Progress;

/** Shows a {@link RunningJob} on the terminal. */
public interface JobDisplay {
    void show(JobView.Status status, long nanos);

    /** Prints the epochs that have ended since the last call. */
    void showEpochs(Progress progress);

    void say(String message);

    /** Takes away a line that is being redrawn. */
    default void clear() {}
}
