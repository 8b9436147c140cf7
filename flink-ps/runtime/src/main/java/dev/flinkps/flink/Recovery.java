package dev.flinkps.flink;

import dev.flinkps.flink.internal.job.ApplicationRecovery;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * For checks in a job's {@code main}. In application mode with high availability, each new JobManager runs {@code main} again, and
 * an exception there ends the job that it is recovering. Flink then ignores the job that {@code main} builds, but for its name.
 *
 * <pre>{@code
 * try {
 *     topic.requireExists();
 * } catch (BadInputException e) {
 *     Recovery.refuseIfNew(env, e);
 * }
 * }</pre>
 */
public final class Recovery {
    private Recovery() {}

    /** Whether this {@code main} may be running for a job that already exists. Flink does not say whether it is. */
    public static boolean isPossible(StreamExecutionEnvironment env) {
        return ApplicationRecovery.isPossible(env);
    }

    /**
     * Throws the reason, unless a recovery {@link #isPossible}. Then it adds a source to the job that fails it with this reason as it
     * starts, which a job that is being recovered never sees.
     */
    public static <E extends Exception> void refuseIfNew(StreamExecutionEnvironment env, E reason) throws E {
        ApplicationRecovery.refuseIfNew(env, reason);
    }
}
