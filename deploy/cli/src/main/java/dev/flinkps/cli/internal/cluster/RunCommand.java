package dev.flinkps.cli.internal.cluster;

import dev.flinkps.cli.internal.flink.ClusterAddress;
import dev.flinkps.cli.internal.flink.FlinkSettings;
import dev.flinkps.cli.internal.flink.JobJar;
import dev.flinkps.cli.internal.resume.RunDirectory;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.flink.client.ClientUtils;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.client.program.ProgramInvocationException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.DefaultExecutorServiceLoader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description =
                "Run the main method of your own jar against a cluster, as flink run does. Ctrl-C leaves its job running.")
final class RunCommand implements Callable<Integer> {
    @Option(names = "--cluster", required = true, paramLabel = "HOST:PORT", description = "The cluster's REST address.")
    private ClusterAddress cluster = new ClusterAddress("", 0);

    @Option(names = "--class", paramLabel = "NAME", description = "By default the jar's Main-Class.")
    private @Nullable String mainClass;

    @Option(names = "--detach", description = "Return once the job is submitted.")
    private boolean detach;

    @Option(
            names = "--from-savepoint",
            paramLabel = "PATH",
            description = "Restore the job from this savepoint or checkpoint.")
    private @Nullable String savepoint;

    @Parameters(index = "0", paramLabel = "JAR", description = "It need not hold Flink, flink-ps or flink-ml-ops.")
    private Path jar = Path.of("");

    @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "For the main method. Give paths in full.")
    private List<String> arguments = List.of();

    @Override
    public Integer call() throws ProgramInvocationException, IOException {
        Require.that(!JobJar.isRunByFlink(), "Give your jar to flink run itself.");
        Require.that(Files.isRegularFile(jar), "There is no file " + jar + ".");
        Configuration config = FlinkSettings.fromEnvironment()
                .set(DeploymentOptions.TARGET, "remote")
                .set(DeploymentOptions.ATTACHED, !detach)
                .set(RestOptions.ADDRESS, cluster.host())
                .set(RestOptions.PORT, cluster.port())
                // Ours comes second, and so supplies only what the user's lacks.
                .set(
                        PipelineOptions.JARS,
                        List.of(jar.toUri().toString(), JobJar.path().toUri().toString()));
        if (savepoint != null) {
            RunDirectory.requireSavepoint(savepoint);
            config.set(StateRecoveryOptions.SAVEPOINT_PATH, RunDirectory.pointerTo(Locations.absolute(savepoint)));
        }
        try (PackagedProgram program = open(config)) {
            cluster.requireSlots(0);
            ClientUtils.executeProgram(new DefaultExecutorServiceLoader(), config, program, false, false);
        }
        return 0;
    }

    private PackagedProgram open(Configuration config) {
        try {
            return PackagedProgram.newBuilder()
                    .setJarFile(jar.toFile())
                    .setEntryPointClassName(mainClass)
                    .setArguments(arguments.toArray(String[]::new))
                    .setConfiguration(config)
                    .build();
        } catch (ProgramInvocationException e) {
            throw new BadInputException(
                    jar + " cannot be run: " + e.getMessage()
                            + (mainClass == null && e.getCause() == null ? " Name its main class with --class." : ""),
                    e);
        }
    }
}
