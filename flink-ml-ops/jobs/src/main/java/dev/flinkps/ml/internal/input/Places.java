package dev.flinkps.ml.internal.input;

import static dev.flinkps.ml.settings.InputSettings.KAFKA_PROPERTY;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.registry.RegistryClient;
import dev.flinkps.ml.settings.AllSettings;
import dev.flinkps.ml.settings.InputSettings;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;

/** Checks the locations that a job will use. A job that met a wrong one would retry for ever. */
public final class Places {
    private Places() {}

    /** With the spec's settings for Kafka's clients. */
    public static KafkaTopic topic(Spec spec, String location) {
        return KafkaTopic.parse(location)
                .with(AllSettings.entries(spec, KAFKA_PROPERTY))
                .with(spec.find(InputSettings.SCHEMA_REGISTRY)
                        .map(url -> Map.of(RegistryClient.URL, url))
                        .orElse(Map.of()));
    }

    /** As it is named from any directory. */
    public static String absolute(String location) {
        return new File(location).exists() ? new File(location).getAbsolutePath() : location;
    }

    /** What is written into an input would come back as records. */
    public static void requireOutside(Setting<?> written, String location, Setting<String> input, Spec spec) {
        spec.find(input)
                .ifPresent(read -> Require.that(
                        !(Locations.absolute(location) + "/")
                                .startsWith(Locations.absolute(read).replaceFirst("/?$", "/")),
                        written + " must lie outside of " + input + "."));
    }

    public static void requireFolder(String location, String refusal) {
        Locations.local(location)
                .ifPresent(folder ->
                        Require.that(Files.isDirectory(folder), refusal + ", which " + location + " is not."));
    }

    public static void requireWritableFile(String option, Path file) {
        Require.that(
                !Files.exists(file) || Files.isRegularFile(file), option + ": " + file + " is not a regular file.");
        requireWritableFolder(option, file.toAbsolutePath().resolveSibling(""));
    }

    /** A location on another file system shows only when it is used. */
    public static void requireWritable(String option, String location) {
        Locations.local(location).ifPresent(path -> requireWritableFolder(option, path));
    }

    /** The folder exists or could be created, and can be written to. Nothing is created. */
    public static void requireWritableFolder(String option, Path folder) {
        Path existing = folder.toAbsolutePath();
        while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        Require.that(Files.isDirectory(existing), option + ": " + existing + " is not a directory.");
        Require.that(Files.isWritable(existing), option + ": " + existing + " cannot be written to.");
    }
}
