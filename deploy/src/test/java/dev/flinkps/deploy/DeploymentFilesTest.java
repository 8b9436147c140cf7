package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.JobMain;
import dev.flinkps.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What can be checked of the container files without a container engine. */
class DeploymentFilesTest {
    private static final Pattern OPTION = Pattern.compile("(--[a-z-]+)(?:=([^,\"\\s\\]]+))?");

    @Test
    void theKubernetesSampleKeepsTheAutoscalerOffTheOperatorsThatShareASlot() throws IOException {
        assertThat(Files.readString(Processes.ROOT.resolve("deploy/kubernetes/flink-deployment.yaml")))
                .contains("job.autoscaler.vertex.exclude.ids: "
                        + Stream.of("worker", "tail", "keep-alive")
                                .map(role -> StreamGraphHasherV2.generateUserSpecifiedHash("flink-ps/" + role))
                                .map(HexFormat.of()::formatHex)
                                .collect(Collectors.joining(";")));
    }

    @ParameterizedTest
    @CsvSource({"docker/compose.yaml, train", "docker/compose.yaml, generate", "kubernetes/flink-deployment.yaml, train"
    })
    void theCommandLineAcceptsTheirArguments(String file, String command) throws IOException {
        String text = Files.readString(Processes.ROOT.resolve("deploy").resolve(file));
        Matcher arguments = Pattern.compile("(?:- |\\[)" + command + "((?:[,\\s\"]+(?:- )?--[^,\"\\s\\]]+)+)")
                .matcher(text);
        assertThat(arguments.find()).isTrue();
        StringWriter err = new StringWriter();
        String[] words = Stream.concat(
                        Stream.of(command),
                        OPTION.matcher(arguments.group(1)).results().map(MatchResult::group))
                .toArray(String[]::new);

        // An unknown option at the end stops the command after parsing, and is named with any other.
        assertThat(Main.run(
                        new PrintWriter(err),
                        new PrintWriter(err),
                        Stream.concat(Arrays.stream(words), Stream.of("--last")).toArray(String[]::new)))
                .isEqualTo(2);
        assertThat(err.toString()).startsWith("Unknown option: '--last'");
        assertThat(words).hasSizeGreaterThan(3);
        assertThat(text).contains(JobMain.class.getName());
    }
}
