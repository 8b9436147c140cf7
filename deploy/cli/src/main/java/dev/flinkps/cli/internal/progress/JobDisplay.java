package dev.flinkps.cli.internal.progress;

import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.publish.VersionTally;

/** Shows a {@link RunningJob} on the terminal. */
public interface JobDisplay {
    void show(JobView.Status status, long nanos);

    /** Prints the epochs that have ended since the last call. */
    void showEpochs(Progress progress);

    /** Says, when the job has ended, what has become of its last versions. */
    default void showLastVersions(VersionTally versions) {}

    void say(String message);

    /** Takes away a line that is being redrawn. */
    default void clear() {}
}
