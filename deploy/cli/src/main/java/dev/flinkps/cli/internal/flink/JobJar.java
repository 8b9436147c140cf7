package dev.flinkps.cli.internal.flink;

import dev.flinkps.ml.internal.given.Require;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The jar that holds the commands, and how it was started. */
public final class JobJar {
    private static volatile boolean runByFlink;

    private JobJar() {}

    public static void markRunByFlink() {
        runByFlink = true;
    }

    /** Whether {@code flink run} or application mode has called it, and has chosen the cluster. */
    public static boolean isRunByFlink() {
        return runByFlink;
    }

    public static Path path() {
        return holding(JobJar.class);
    }

    static Path holding(Class<?> code) {
        try {
            Path source = Path.of(
                    code.getProtectionDomain().getCodeSource().getLocation().toURI());
            Require.that(
                    Files.isRegularFile(source),
                    "A cluster needs the job jar. Start the command with deploy/bin/flink-ps.");
            return source;
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
