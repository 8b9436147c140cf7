package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.score.VersionLine;
import dev.flinkps.cli.internal.terminal.Report;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.publish.Publishing;
import dev.flinkps.publish.VersionInfo;
import dev.flinkps.publish.VersionTally;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where and when {@code train} publishes versions. */
final class PublishOptions {
    private static final Pattern COUNT = Pattern.compile("(?i)([0-9]{1,9}) ?(round|epoch)s?");

    @Option(
            names = "--publish",
            paramLabel = "TOPIC|DIR",
            description =
                    "Publish versions of the model to kafka://HOST:PORT/TOPIC or a directory. May be given once for each.")
    private List<String> destinations = new ArrayList<>();

    @Option(
            names = "--publish-every",
            paramLabel = "WHEN",
            description = "Such as 100rounds, 1epoch or 30s (default: 1epoch for files, 10s for a stream).")
    private @Nullable String every;

    @Option(
            names = "--keep",
            paramLabel = "N",
            description =
                    "The newest versions that a directory keeps, and as many that passed (default: ${DEFAULT-VALUE}).")
    private int keep = 10;

    @Option(
            names = "--keep-for",
            paramLabel = "TIME",
            description =
                    "Also keep older versions to roll back to, for this long: one a minute, after 15 minutes one an hour, and after two days one a day (default: 24h).")
    private Duration keepFor = Duration.ofHours(24);

    @Option(
            names = "--full-every",
            paramLabel = "N",
            description =
                    "Make every N-th version a full snapshot (default: 100 with Kafka, otherwise only the first).")
    private @Nullable Integer fullEvery;

    @Mixin
    private GateOptions gate = new GateOptions();

    boolean isOn() {
        return !destinations.isEmpty();
    }

    void configure(
            ParameterServer<?> server,
            boolean stream,
            DataOptions data,
            RecordFormat format,
            LearningOptions learning) {
        gate.check();
        if (destinations.isEmpty()) {
            Require.that(
                    every == null && fullEvery == null && !gate.isOn(),
                    "--publish-every, --full-every, --gate and --gate-data need --publish.");
            return;
        }
        long topics = destinations.stream().filter(KafkaTopic::isNamedBy).count();
        Require.that(
                topics <= 1 && destinations.size() - topics <= 1,
                "--publish takes one topic and one directory at most.");
        Require.between("--keep", keep, 1, 100_000);
        destinations.forEach(place -> StreamOptions.requireOutside("--publish", place, data.path));
        destinations.forEach(place -> Require.writableLocation("--publish", place));
        server.publish(gate.addTo(schedule(stream, topics > 0), data, format, learning));
        destinations.stream().filter(place -> !KafkaTopic.isNamedBy(place)).forEach(folder -> review(folder, data));
    }

    /** Warns of what an operator who starts a job again may have forgotten. */
    private void review(String folder, DataOptions data) {
        try {
            if (Models.isRolledBack(folder)) {
                data.warn(folder + " is rolled back, so all versions are held back until: flink-ps rollback " + folder
                        + " --release");
            }
            List<VersionInfo> earlier = gate.hasData() ? List.of() : Models.history(folder);
            if (!earlier.isEmpty() && !earlier.get(earlier.size() - 1).figures().isEmpty()) {
                data.warn("The versions in " + folder
                        + " were judged on --gate-data, which is not given now. New ones are not judged.");
            }
        } catch (IOException | BadInputException e) {
            // Adding the destination refuses a folder that cannot be used, and the first version mends a damaged one.
        }
    }

    private Publishing schedule(boolean stream, boolean toTopic) {
        try {
            Publishing when = parse(every != null ? every : stream ? "10s" : "1epoch");
            return fullEvery != null || toTopic ? when.withFullEvery(fullEvery == null ? 100 : fullEvery) : when;
        } catch (IllegalArgumentException e) {
            throw new BadInputException("Cannot publish like that: " + e.getMessage(), e);
        }
    }

    /** The folders to which a report points for all that the gate has found. */
    List<String> gatedFolders() {
        return destinations.stream()
                .filter(location -> gate.isOn() && !KafkaTopic.isNamedBy(location))
                .toList();
    }

    /** Adds what became of the versions to the results of a run. */
    void describe(VersionTally versions, Report report) {
        if (isOn()) {
            report.put("versions_passed", versions.passed())
                    .put("versions_held_back", versions.heldBack())
                    .put("last_passed_version", versions.lastPassed());
            // The progress has already shown them as text.
            if (report.isJson()) {
                report.put(
                        "held_back",
                        versions.recentHeldBack().stream().map(VersionLine::of).toList());
            }
        }
    }

    private static Publishing parse(String text) {
        Matcher count = COUNT.matcher(text);
        if (!count.matches()) {
            Require.that(
                    !text.matches("[0-9]+"),
                    "--publish-every needs a unit, as in " + text + "rounds, " + text + "epochs or " + text + "s.");
            return Publishing.every(TimeUtils.parseDuration(text));
        }
        int number = Integer.parseInt(count.group(1));
        return count.group(2).equalsIgnoreCase("round")
                ? Publishing.everyRounds(number)
                : Publishing.everyEpochs(number);
    }

    void addDestinations(Training<?> training, StreamOptions kafka) throws IOException, InterruptedException {
        for (String place : destinations) {
            if (KafkaTopic.isNamedBy(place)) {
                training.versions().toKafka(kafka.topic(place));
            } else {
                training.versions().toDirectory(place, keep, keepFor);
            }
        }
    }
}
