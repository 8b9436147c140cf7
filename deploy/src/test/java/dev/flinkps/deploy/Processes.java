package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** Runs programs as separate processes, in a folder of the test's. */
record Processes(Path folder) {
    static final Path ROOT = Path.of(System.getProperty("flinkps.root"));

    static List<String> flinkPs(String arguments) {
        return Stream.concat(
                        Stream.of(ROOT.resolve("deploy/bin/flink-ps").toString()),
                        Arrays.stream(arguments.split(" ", -1)))
                .toList();
    }

    /** Skips the test where there is none. */
    static String python() {
        String python = System.getenv("FLINK_PS_PYTHON");
        Assumptions.assumeTrue(python != null, "FLINK_PS_PYTHON does not name a Python with the packages of .ci/run");
        return python;
    }

    Process start(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(folder.resolve("err").toFile());
        // A killed process cannot clean up after itself.
        builder.environment()
                .put("FLINK_PS_JAVA_OPTS", "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")));
        // These processes, and those that they start, do not live long enough for the optimizing compiler to pay.
        builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
        // Without these, an S3 client would ask a cloud's metadata address.
        builder.environment().putAll(Map.of("AWS_EC2_METADATA_DISABLED", "true", "AWS_REGION", "us-east-1"));
        return builder.start();
    }

    /** Runs to a successful end, and returns standard output. */
    String run(List<String> command) throws Exception {
        Process process = start(command);
        try {
            assertThat(process.waitFor()).as(() -> err()).isZero();
        } finally {
            process.destroyForcibly();
        }
        return Files.readString(folder.resolve("out"));
    }

    JsonNode json(String arguments) throws Exception {
        return new ObjectMapper()
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .readTree(run(flinkPs(arguments + " --json")));
    }

    String err() {
        return Assertions.assertDoesNotThrow(() -> Files.readString(folder.resolve("err")))
                .replaceAll("Picked up JAVA_TOOL_OPTIONS.*\n", "");
    }
}
