package dev.flinkps.flink.internal.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingRunnable;

/** What a loop can know of its past while its job is built. Its tasks repeat each check that this leaves out. */
public record Submission(StreamExecutionEnvironment env, RunId run) {
    public boolean mayBeRestored() {
        return ApplicationRecovery.isPossible(env)
                || env.getConfiguration()
                        .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                        .isPresent();
    }

    /** Whether the proposed id is certain to be the run's. */
    public boolean knowsRun() {
        return run.given() || !mayBeRestored();
    }

    public void check(ThrowingRunnable<IOException> look) {
        check(
                () -> {
                    look.run();
                    return true;
                },
                false);
    }

    /** Looks at the world outside. A failure refuses the job, unless that is being recovered, and then needs no result. */
    public <T> T check(SupplierWithException<T, IOException> look, T otherwise) {
        try {
            return look.get();
        } catch (IOException e) {
            ApplicationRecovery.refuseIfNew(env, new UncheckedIOException(e));
        } catch (RuntimeException e) {
            ApplicationRecovery.refuseIfNew(env, e);
        }
        return otherwise;
    }
}
