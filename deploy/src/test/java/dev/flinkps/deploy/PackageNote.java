package dev.flinkps.deploy;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A {@code package-info.java}: one sentence on what its package is for, and one that starts with "It may use". */
record PackageNote(String uses) {
    private static final Pattern FORM = Pattern.compile("(?://.*)?/\\*\\* .+\\. It may use (.+)\\. \\*/ package .*");
    private static final List<String> ALWAYS =
            List.of("java..", "javax..", "org.jspecify..", "it.unimi.dsi..", "org.slf4j");

    /** Whatever is not named here is one of our packages, without its start {@code dev.flinkps}. */
    private static final Map<String, String> NAMES = Map.ofEntries(
            entry("only the JDK", "java.."),
            entry("the core's API", "dev.flinkps.[data|kv|metric|model|publish|table|update|worker]"),
            entry("Flink", "org.apache.flink.."),
            entry("StateFun", "org.apache.flink.statefun.."),
            entry("Kafka", "org.apache.kafka.."),
            entry("Jackson", "com.fasterxml.jackson.."),
            entry("SnakeYAML", "org.snakeyaml.."),
            entry("picocli", "picocli"),
            entry("DJL", "ai.djl.."),
            entry("JUnit", "org.junit.. org.opentest4j"),
            entry("JMH", "org.openjdk.jmh.."),
            entry("FastCSV", "de.siegmar.."),
            entry("RocksDB", "org.rocksdb"),
            entry("Parquet", "org.apache.parquet.."),
            entry("Avro", "org.apache.avro.."),
            entry("Protobuf", "com.google.protobuf"),
            entry("Jetty", "org.eclipse.jetty.."),
            entry("Prometheus", "io.prometheus.."),
            entry(
                    "the decoders of files",
                    "org.apache.commons.. org.tukaani.xz com.github.luben.zstd org.xerial.snappy"));

    static PackageNote in(Path folder) throws IOException {
        String text = Files.readString(folder.resolve("package-info.java"))
                .replaceAll("\n \\* ", " ")
                .replaceAll("\\s+", " ");
        Matcher parts = FORM.matcher(text);
        assertThat(parts.matches())
                .as("the form of the package-info.java in %s", folder)
                .isTrue();
        return new PackageNote(parts.group(1));
    }

    /** As ArchUnit names packages. */
    String[] allowedIn(String own) {
        Stream<String> named = Arrays.stream(uses.split(", | and ", -1))
                .map(name -> NAMES.getOrDefault(
                        name,
                        name.replaceFirst("\\{@code (.*)}", "dev.flinkps.$1").replace(".*", "..")))
                .flatMap(packages -> Arrays.stream(packages.split(" ", -1)));
        return Stream.of(Stream.of(own), ALWAYS.stream(), named)
                .flatMap(packages -> packages)
                .toArray(String[]::new);
    }
}
