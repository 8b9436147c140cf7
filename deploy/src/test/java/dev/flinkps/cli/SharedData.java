package dev.flinkps.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** The public data sets. Without them a test is skipped, unless the build requires them. */
public final class SharedData {
    private SharedData() {}

    public static Path file(String name) {
        Path file = Path.of(System.getProperty("flinkps.data"), name).toAbsolutePath();
        Assumptions.assumeTrue(Files.exists(file) || Boolean.getBoolean("flinkps.data.required"), file + " is missing");
        return file;
    }
}
