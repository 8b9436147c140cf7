package dev.flinkps.cli.internal.progress;

import dev.flinkps.cli.internal.flink.FlinkTarget;
import dev.flinkps.cli.internal.terminal.Failures;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.job.JobView;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.jspecify.annotations.Nullable;

/** Follows a training job to its end, and brings that about when asked. */
public final class RunningJob {
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(3);

    private static final int MOST_REFUSALS = 120;

    public enum End {
        /** Its input has ended. */
        FINISHED,
        /** A stream was stopped with drain, and has saved its model. */
        DRAINED,
        /** It was stopped from elsewhere, and has saved no model. */
        STOPPED,
        DETACHED
    }

    private final JobClient job;
    private final Restarts restarts;
    private final UnaryOperator<String> explanation;
    private final JobView view;
    private final JobDisplay line;
    private final @Nullable TrainingReport report;
    private int refusals;
    private JobView.Status last;
    private @Nullable CompletableFuture<?> drain;

    /** @param explanation puts the cause of a restart into better words */
    public RunningJob(
            JobClient job,
            FlinkTarget flink,
            UnaryOperator<String> explanation,
            JobView view,
            JobDisplay line,
            @Nullable TrainingReport report) {
        this.job = job;
        restarts = new Restarts(flink.cluster, job.getJobID());
        this.explanation = explanation;
        this.view = view;
        this.line = line;
        this.report = report;
        last = view.read(Map.of());
    }

    public JobView.Status last() {
        return last;
    }

    /** Whether this command has stopped the job before the end of its input. */
    public boolean wasStopped() {
        return drain != null && !drain.isCompletedExceptionally();
    }

    /** On a cluster, Ctrl-C cancels the job. An embedded one ends with the process. */
    public End follow(boolean onCluster, Callable<End> howItEnded) throws Exception {
        if (!onCluster) {
            await(() -> {});
            return End.FINISHED;
        }
        try (Interruption interruption = new Interruption()) {
            await(() -> {
                if (interruption.happened()) {
                    unlessEnded(job::cancel).exceptionally(ended -> null).join();
                }
            });
        }
        return howItEnded.call();
    }

    /** Ctrl-C or the time limit drains the job into a savepoint, in the cluster's directory if none is given. */
    public End followStream(@Nullable Duration limit, @Nullable String savepoints, Callable<End> howItEnded)
            throws Exception {
        long start = System.nanoTime();
        try (Interruption interruption = new Interruption()) {
            await(() -> {
                boolean due =
                        interruption.happened() || (limit != null && System.nanoTime() - start >= limit.toNanos());
                // Flink refuses while tasks are starting, so it is asked again.
                if (due && (drain == null || drain.isCompletedExceptionally())) {
                    if (drain == null) {
                        line.say("Stopping, and saving the model. Ctrl-C now would leave at once.");
                    } else if (++refusals == MOST_REFUSALS) {
                        throw new BadInputException("The job could not be stopped: "
                                + drain.handle((path, failure) -> rootMessage(failure))
                                        .join());
                    }
                    drain = unlessEnded(() -> job.stopWithSavepoint(true, savepoints, SavepointFormatType.NATIVE));
                }
            });
        }
        return drain != null ? End.DRAINED : howItEnded.call();
    }

    /** An embedded Flink shuts down before it gives its job's result. That fails a request which was about to succeed, and refuses the next. */
    private static CompletableFuture<?> unlessEnded(Supplier<CompletableFuture<?>> request) {
        try {
            return request.get();
        } catch (IllegalStateException shutDown) {
            return CompletableFuture.completedFuture(null);
        }
    }

    private static String rootMessage(Throwable failure) {
        return String.valueOf(Failures.innermost(failure).getMessage())
                .lines()
                .limit(2)
                .collect(Collectors.joining(" "));
    }

    private void await(Runnable betweenPolls) throws Exception {
        CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
        try {
            while (!ends(result)) {
                poll();
                restarts.next().map(explanation).ifPresent(cause -> line.say("The job had a failure: " + cause));
                betweenPolls.run();
            }
        } finally {
            line.clear();
        }
        last = view.read(result.get().getAllAccumulatorResults());
        line.showEpochs(last.progress());
        line.showLastVersions(last.versions());
        if (report != null) {
            report.write(last);
        }
    }

    private static boolean ends(CompletableFuture<?> result) throws InterruptedException, ExecutionException {
        try {
            result.get(POLL.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        }
    }

    private void poll() throws InterruptedException, IOException {
        try {
            last = view.read(job.getAccumulators().get(ANSWER_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS));
        } catch (ExecutionException | TimeoutException | IllegalStateException e) {
            // The job is starting or ending. If it has failed, its result says why.
            return;
        }
        line.show(last, System.nanoTime());
        if (report != null) {
            report.writeIfDue(last);
        }
    }
}
