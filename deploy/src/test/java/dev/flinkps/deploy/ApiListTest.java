package dev.flinkps.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The list that {@code check-api} guards has what the release's manual shows, and nothing else. */
class ApiListTest {
    private static List<String> listed;
    private static String release;
    private static String pages;
    private static String programs;

    private static String git(String... arguments) throws IOException, InterruptedException {
        Process git = new ProcessBuilder(
                        Stream.concat(Stream.of("git"), Stream.of(arguments)).toList())
                .directory(Processes.ROOT.toFile())
                .redirectErrorStream(true)
                .start();
        String text = new String(git.getInputStream().readAllBytes(), UTF_8);
        assumeTrue(git.waitFor() == 0, "It needs the release in Git's history: " + text);
        return text;
    }

    private static Set<String> found(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toSet());
    }

    @BeforeAll
    static void read() throws Exception {
        List<String> lines = Files.readAllLines(Processes.ROOT.resolve("deploy/api.txt"));
        listed = lines.stream().filter(line -> !line.startsWith("#")).toList();
        release = lines.get(1).replace("# Release: ", "");
        pages = git("grep", "-h", "", release, "--", "README.md", "docs/*.md", ":!docs/architecture.md");
        programs = git("grep", "-h", "", release, "--", "examples/*src/main/*.java", "*/TestingGuideTest.java");
    }

    /** The name of a line's member, or of its type if it has none. */
    private static String nameIn(String line) {
        return line.replaceFirst("\\(.*", "").replaceFirst(".*[ .$]", "");
    }

    @Test
    void eachListedMemberIsShownAndEachListedTypeIsShownOrHasAMember() {
        Set<String> words = found("(\\w+)", pages + programs);
        assertThat(listed)
                .isNotEmpty()
                .allMatch(line -> words.contains(nameIn(line))
                        || listed.stream().anyMatch(other -> other.startsWith(line + ": ")));
    }

    @Test
    void eachTypeThatAProgramImportsIsListed() {
        assertThat(listed).containsAll(found("import (dev\\.flinkps\\.[\\w.]+);", programs));
    }

    @Test
    void eachPublicTypeAndMemberThatAPageNamesIsListed() throws Exception {
        Set<String> types = found(
                "(\\w+)\\.java",
                git(
                        "grep",
                        "-l",
                        "^public ",
                        release,
                        "--",
                        "flink-*/src/main/*",
                        "test-harness/src/main/*",
                        ":!*/internal/*",
                        ":!*-guard/*"));
        Set<String> names = listed.stream()
                .map(line -> line.contains(":")
                        ? nameIn(line.replaceFirst(":.*", "")) + "." + nameIn(line)
                        : line.replaceFirst(".*\\.", "").replace('$', '.'))
                .collect(Collectors.toSet());
        assertThat(found("`([A-Z]\\w+(?:\\.\\w+)?)", pages))
                .filteredOn(name -> types.contains(name.replaceFirst("\\..*", "")))
                .isNotEmpty()
                .isSubsetOf(names);
    }
}
