package dev.flinkps.cli.internal.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.cli.internal.flink.FlinkTarget;
import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.input.FormatOptions;
import dev.flinkps.cli.internal.resume.Checkpoints;
import dev.flinkps.cli.internal.resume.Origin;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The options of {@code train} that a resumed run must share with the one that took the checkpoint. */
record RunIdentity(
        DataOptions data,
        LearningOptions learning,
        StreamOptions stream,
        LabelOptions labels,
        FlinkTarget flink,
        @Nullable Path trace,
        boolean reports) {
    /** The groups of options that say what is learned, by their fields in the command. */
    private static final List<String> LEARNING = List.of("data", "learning", "labels", "warmStart");

    private static final List<String> ORIGINS = List.of("--warm-start", "--warm-start-version", "--from");
    private static final Set<String> OF_A_NEW_RUN =
            Set.of("--overwrite", "--from", "--from-savepoint", "--until-end", "--record");

    /** Two commands are the same if they differ only in how the job runs and where it publishes. */
    static Checkpoints.Stream ofStream(CommandLine.ParseResult given, String output, boolean overwrite) {
        Map<String, List<String>> command = new TreeMap<>();
        for (CommandLine.Model.OptionSpec option : given.matchedOptions()) {
            String name = option.longestName();
            if (OF_A_NEW_RUN.contains(name)
                    || LEARNING.stream()
                            .map(given.commandSpec().mixins()::get)
                            .anyMatch(
                                    group -> group != null && group.optionsMap().containsKey(name))) {
                command.put(name, option.stringValues());
            }
        }
        Map<String, String> origins = new TreeMap<>();
        ORIGINS.forEach(name -> origins.put(name, String.join(",", command.getOrDefault(name, List.of("not given")))));
        return new Checkpoints.Stream(
                output,
                overwrite,
                UUID.nameUUIDFromBytes(command.toString().getBytes(UTF_8)).toString(),
                origins);
    }

    Map<String, String> of(@Nullable ExampleFiles files, RecordFormat format) throws IOException {
        Map<String, String> identity = learning.asOptions();
        Stream.of("--scale", "--shuffle", "--validation", "--negative-rate")
                .forEach(option -> identity.putIfAbsent(option, "not given"));
        if (trace == null) {
            identity.keySet()
                    .retainAll(Set.of(
                            "--model",
                            "--optimizer",
                            "--epochs",
                            "--seed",
                            "--rank",
                            "--hidden",
                            "--cross-layers",
                            "--strategy",
                            "--scale",
                            "--shuffle",
                            "--validation",
                            "--negative-rate"));
        } else {
            // A trace describes one job, so nothing about it may change.
            identity.putIfAbsent("--batch-size", "not given");
            identity.putAll(
                    Map.of("--workers", String.valueOf(flink.workers), "--servers", String.valueOf(flink.servers)));
        }
        identity.put(Origin.SPLIT, String.valueOf(data.split).toLowerCase(Locale.ROOT));
        identity.put(
                "--record",
                trace == null ? "not given" : trace.toAbsolutePath().normalize().toString());
        if (files != null) {
            identity.putAll(Map.of("--data", files.fingerprint(), "--report", reports ? "given" : "not given"));
        } else {
            String source = StreamOptions.identityOf(data.path, stream.ends(data.path));
            Map<String, String> settings = new TreeMap<>(format.settings());
            // Until there is a checkpoint to keep it, each start samples a stream anew.
            settings.remove("schema");
            settings.remove("missing");
            settings.keySet().removeAll(FormatOptions.SIDES);
            identity.put("--data", source + ", read as " + settings);
            // Kafka's source keeps the end offsets in its state.
            identity.put("--until-end", stream.untilEnd ? "given" : "not given");
        }
        labels.addTo(identity, stream.ends(data.path));
        return identity;
    }
}
