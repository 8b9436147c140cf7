package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.internal.dispatch.Commands;
import dev.flinkps.cli.internal.terminal.Flags;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlagsTest {
    /** The lines of the libraries' sources that have a message, or a part of one. */
    private static List<String> libraryLines() throws IOException {
        List<String> lines = new ArrayList<>();
        for (String library : List.of("flink-ps", "flink-ml-ops", "test-harness")) {
            try (Stream<Path> files = Files.walk(Path.of(System.getProperty("flinkps.root"), library))) {
                for (Path file : files.filter(path -> path.toString().matches(".*/src/main/.*\\.java"))
                        .toList()) {
                    Files.readString(file)
                            .replaceAll("setting\\s+\\+ \"`", "setting + \"`")
                            .lines()
                            .filter(line -> line.contains("\"") && !line.matches("\\s*[*/].*"))
                            .forEach(lines::add);
                }
            }
        }
        return lines;
    }

    /** A string that starts with two hyphens is the name of a saved model's property. */
    @Test
    void noLibraryMessageNamesAFlag() throws IOException {
        assertThat(libraryLines()).hasSizeGreaterThan(500).noneMatch(line -> line.matches(".*\"[^\"]*[ (]--[a-z\"].*"));
    }

    @Test
    void eachRemedyOfALibraryBecomesAnOptionOfTrain() throws IOException {
        Set<String> options = Commands.parserFor("train")
                .getSubcommands()
                .get("train")
                .getCommandSpec()
                .optionsMap()
                .keySet();
        assertThat(libraryLines().stream()
                        .filter(line -> line.contains("`") && !line.contains("replaceFirst("))
                        .map(line -> line.replace("\" + setting + \"", "multi"))
                        .map(Flags::addTo))
                .hasSizeGreaterThan(20)
                .allSatisfy(line -> {
                    assertThat(line).doesNotContain("`");
                    assertThat(Pattern.compile("--[a-z0-9-]+")
                                    .matcher(line)
                                    .results()
                                    .map(MatchResult::group))
                            .isNotEmpty()
                            .isSubsetOf(options);
                });
    }

    @Test
    void aBadLineIsReportedWithItsFlag(@TempDir Path folder) throws IOException {
        Path data = Files.writeString(folder.resolve("a.svm"), "1 |a x\n");
        Run.of("train --data", data, "--output", folder.resolve("model"))
                .isRefused("Pass --format vw. Pass --on-bad-line skip to count and skip such lines.");
    }
}
