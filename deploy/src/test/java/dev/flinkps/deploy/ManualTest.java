package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
    private static final Path ROOT = Path.of(System.getProperty("flinkps.root"));

    private static String withoutBlanks(String text) {
        return text.replaceAll("\\s", "");
    }

    private static String sourcesIn(Path folder, String below) throws IOException {
        StringBuilder sources = new StringBuilder();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(path ->
                            path.toString().endsWith(".java") && path.toString().contains(below))
                    .toList()) {
                sources.append(Files.readString(file));
            }
        }
        return sources.toString();
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
                                    .map(ROOT::resolve),
                            docs.filter(Files::isRegularFile))
                    .toList();
        }
    }

    @Test
    void everyJavaExampleIsCodeThatTheBuildCompiles() throws IOException {
        String sources = withoutBlanks(sourcesIn(ROOT.resolve("examples"), "/src/"));
        List<String> examples = new ArrayList<>();
        for (Path page : pages()) {
            examples.addAll(new ManualPage(page.toString()).blocks("java"));
        }
        assertThat(examples).isNotEmpty().allMatch(example -> sources.contains(withoutBlanks(example)));
    }

    @Test
    void everyLinkLeadsToAFileAndToOneOfItsHeadings() throws IOException {
        for (Path page : pages()) {
            for (MatchResult link : Pattern.compile("]\\(([^)#]*)(?:#([^)]*))?\\)")
                    .matcher(Files.readString(page))
                    .results()
                    .toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("a link in %s", page).exists();
                if (link.group(2) != null) {
                    assertThat(Files.readAllLines(target).stream()
                                    .filter(line -> line.startsWith("#"))
                                    .map(line -> line.toLowerCase(Locale.ROOT)
                                            .replaceAll("[^\\w -]", "")
                                            .strip()
                                            .replace(' ', '-')))
                            .as("%s, for a link in %s", target, page)
                            .contains(link.group(2));
                }
            }
        }
    }

    /** An ellipsis in a heading stands for what differs from case to case. */
    @Test
    void troubleshootingQuotesMessagesThatTheProductHas() throws IOException {
        String sources = withoutBlanks(sourcesIn(ROOT, "/src/main/"))
                .replace("\"+\"", "")
                .replace("\\\"", "\"");
        assertThat(Files.readString(ROOT.resolve("docs/troubleshooting.md"))
                        .replaceFirst("(?s)## From Flink.*", "")
                        .lines()
                        .filter(line -> line.startsWith("### "))
                        .flatMap(line -> Arrays.stream(line.substring(4).split("…", -1))))
                .hasSizeGreaterThan(20)
                .allMatch(part -> sources.contains(withoutBlanks(part)));
    }
}
