package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.resume.Origin;
import dev.flinkps.cli.internal.resume.ResumableRun;
import dev.flinkps.cli.internal.score.VersionLine;
import dev.flinkps.cli.internal.terminal.Report;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.cli.internal.terminal.Terminal;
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
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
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

    boolean isGated() {
        return isOn() && gate.isOn();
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
                    every == null && fullEvery == null && !gate.isGiven(),
                    "--publish-every, --full-every and the gate's options need --publish.");
            return;
        }
        long topics = destinations.stream().filter(KafkaTopic::isNamedBy).count();
        Require.that(
                topics <= 1 && destinations.size() - topics <= 1,
                "--publish takes one topic and one directory at most.");
        Require.between("--keep", keep, 1, 100_000);
        destinations.forEach(place -> StreamOptions.requireOutside("--publish", place, data.path));
        destinations.forEach(place -> Require.writableLocation("--publish", place));
        server.publish(gate.addTo(schedule(stream, topics > 0), data, format, learning))
                .properties(gate.properties());
        destinations.stream()
                .filter(place -> !KafkaTopic.isNamedBy(place))
                .forEach(folder -> warnIfRolledBack(folder, data));
    }

    private static void warnIfRolledBack(String folder, DataOptions data) {
        try {
            if (Models.isRolledBack(folder)) {
                data.warn(folder + " is rolled back, so all versions are held back until: flink-ps rollback " + folder
                        + " --release");
            }
        } catch (IOException | BadInputException e) {
            // Adding the destination refuses a folder that cannot be used.
        }
    }

    /** Takes over the gate's options that the checkpoint or the destinations' newest versions have, unless they are given or dropped. */
    void keepGate(Origin origin, StreamOptions kafka, PrintWriter err) throws InterruptedException {
        if (!isOn() || !gate.keepsEarlier()) {
            return;
        }
        List<EarlierGate> found = new ArrayList<>();
        for (String place : destinations) {
            found.add(KafkaTopic.isNamedBy(place) ? EarlierGate.in(kafka.topic(place), place) : EarlierGate.in(place));
        }
        Map<String, String> earlier = new TreeMap<>();
        found.forEach(each -> earlier.putAll(each.properties()));
        earlier.putAll(origin.kind() == Origin.Kind.CHECKPOINT ? origin.properties() : Map.of());
        String kept = gate.keep(earlier);
        if (!kept.isEmpty()) {
            err.println(
                    "Keeping the gate of the earlier start: " + Terminal.printable(kept) + ". --reset-gate drops it.");
        }
        found.stream().filter(EarlierGate::hadUnknownData).forEach(each -> gate.requireData(each.place()));
    }

    /** Fails if the job has ended without saving its model, because the last version was held back. */
    void requireSaved(VersionTally versions, ResumableRun run, boolean inputEnds, String output) throws IOException {
        for (String folder : gatedFolders()) {
            requireNotRolledBack(folder, run, inputEnds, output);
        }
        Optional<VersionInfo> held = versions.newestIfHeldBack();
        // A rollback of an earlier run holds the versions back, but not the model.
        if (held.isEmpty() || isSaved(held.get(), run)) {
            return;
        }
        if (inputEnds) {
            // They are of a job that has ended, from which nothing can go on.
            run.directory().discardCheckpoints();
        }
        throw new BadInputException("No model was saved in " + output + ", because the last version, "
                + held.get().number()
                + ", is held back: " + String.join("; ", held.get().reasons()) + ". "
                + (inputEnds
                        ? "Mend the data and train again. If it is right as it is, pass --no-gate."
                        : "All that was learned is in the savepoint, from which the stream can go on. If its labels have really changed, add --accept-version "
                                + held.get().number() + " then."));
    }

    private static void requireNotRolledBack(String folder, ResumableRun run, boolean inputEnds, String output)
            throws IOException {
        Optional<VersionInfo> last = Models.isRolledBack(folder)
                ? Models.history(folder).stream()
                        .filter(version -> version.rollbackOf() == 0)
                        .reduce((older, newer) -> newer)
                : Optional.empty();

        if (last.isEmpty() || isSaved(last.get(), run)) {
            return;
        }
        if (inputEnds) {
            run.directory().discardCheckpoints();
        }
        throw new BadInputException("No model was saved in " + output + ", because this run is rolled back in " + folder
                + ". All that it has learned is in version " + last.get().number() + " there"
                + (last.get().heldBack()
                        ? ", which is held back: "
                                + String.join("; ", last.get().reasons())
                        : "") + ".");
    }

    private static boolean isSaved(VersionInfo version, ResumableRun run) throws IOException {
        return run.saved()
                .filter(saved -> saved.examples() == version.examples())
                .isPresent();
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
