package dev.flinkps.cli.internal.resume;

import dev.flinkps.cli.internal.files.ScratchDirectory;
import dev.flinkps.cli.internal.flink.FlinkTarget;
import dev.flinkps.cli.internal.terminal.Failures;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A run that saves a model, and that the same command line continues after a kill. */
public final class ResumableRun {
    private final RunDirectory directory;
    private final Checkpoints checkpoints;
    private final FlinkTarget flink;
    private final Output output;
    private final Path scratch;

    /**
     * Where the model goes.
     *
     * @param idInState whether the job has its run's id in restored state, and itself checks whose model is there
     */
    public record Output(String location, boolean overwrite, boolean idInState) {}

    /** What a command does with its run. */
    public interface Body<R> {
        R run(ResumableRun run) throws Exception;
    }

    private ResumableRun(
            RunDirectory directory, Checkpoints checkpoints, FlinkTarget flink, Output output, Path scratch) {
        this.directory = directory;
        this.checkpoints = checkpoints;
        this.flink = flink;
        this.output = output;
        this.scratch = scratch;
    }

    /** Holds the checkpoint directory while the body runs. The identity is the options that a resumed run may not change. */
    public static <R> R with(
            Checkpoints checkpoints, FlinkTarget flink, Map<String, String> identity, Output output, Body<R> body)
            throws Exception {
        try (ScratchDirectory scratch = new ScratchDirectory();
                RunDirectory directory = checkpoints.openRun(scratch.path(), identity, flink)) {
            try {
                return body.run(new ResumableRun(directory, checkpoints, flink, output, scratch.path()));
            } catch (ExecutionException e) {
                Optional<String> known = new CheckpointFailures(checkpoints.directory).explain(e);
                throw known.isPresent() ? new Failures.Explained(known.get(), e) : e;
            } finally {
                checkpoints.tidy(directory);
            }
        }
    }

    public RunDirectory directory() {
        return directory;
    }

    public CheckpointFailures failures() {
        return new CheckpointFailures(checkpoints.directory);
    }

    /** How far this run had come when it last saved its model. */
    public Optional<Progress> saved() throws IOException {
        return Models.exists(output.location)
                ? Optional.of(Models.open(output.location))
                        .filter(model -> output.idInState || model.runId().equals(directory.id()))
                        .map(Model::progress)
                : Optional.empty();
    }

    /** Whether an earlier start of this run has saved the model. */
    public boolean resumesAfterSaving() throws IOException {
        return checkpoints.resume && saved().isPresent();
    }

    /** Refuses to replace what another run has saved, which the message calls {@code what}. */
    public void requireOwnOutput(String what) throws IOException {
        Require.that(
                output.overwrite || output.idInState || resumesAfterSaving() || !Models.exists(output.location),
                output.location + " already holds " + what + ". Pass --overwrite to replace it.");
    }

    /** One whose job starts from the run's latest checkpoint. */
    public StreamExecutionEnvironment environment(boolean stream, List<Path> jars, PrintWriter err) throws IOException {
        return flink.environment(scratch, checkpoints.configuration(directory, stream, flink, err), jars);
    }

    public <I> ParameterServer<I> configure(ParameterServer<I> server) {
        idToGive().ifPresent(server::runId);
        return flink.size(server).saveTo(output.location).overwrite(output.overwrite);
    }

    /** Empty if the job has the run's id in its state. */
    public Optional<String> idToGive() {
        return output.idInState ? Optional.empty() : Optional.of(directory.id());
    }

    public JobClient submit(StreamExecutionEnvironment env, String name, PrintWriter err) throws Exception {
        flink.requireNotRunning(name);
        directory.takeOver(checkpoints.savepoint != null);
        JobClient job = env.executeAsync(name);
        if (!flink.isEmbedded()) {
            err.println("Submitted job " + job.getJobID() + ".");
        }
        return job;
    }
}
