package dev.flinkps.cli.internal.generate;

import static dev.flinkps.ml.settings.InputSettings.KAFKA_PROPERTY;

import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.cli.internal.terminal.SettingFlags;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "generate",
        description =
                "Write a seeded click log: 39 heavy-tailed features a row, and labels from a hidden model. The model does not depend on --seed, so another seed gives a test set.")
final class GenerateCommand extends ReportingCommand {
    private static final long DEFAULT_FEATURES = 100_000;

    /** Impressions that are not sent at a rate begin here, a hundred in a second. */
    private static final Instant FIRST_TIME = Instant.parse("2026-01-01T00:00:00Z");

    private static final long MILLIS_BETWEEN_IMPRESSIONS = 10;

    @Option(
            names = "--output",
            required = true,
            paramLabel = "FILE",
            description = "The file to write, gzip if it ends in .gz; or kafka://HOST:PORT/TOPIC.")
    private String location = "";

    @Option(
            names = "--format",
            paramLabel = "NAME",
            description =
                    "csv, json, criteo or vw for the same log of 13 counts and 26 ids, or libsvm for one of numbered keys. By default the extensions .csv, .jsonl, .tsv and .vw decide, and anything else is libsvm.")
    private @Nullable LogFormat format;

    @Option(names = "--rate", paramLabel = "N", description = "To Kafka: rows a second (default: no limit).")
    private long rate;

    @Option(
            names = "--new-keys",
            description = "To Kafka, in libsvm: give each row one more key, which never comes again.")
    private boolean newKeys;

    @Option(names = "--with-time", description = "To Kafka, in json: give each row a time, as --labels does.")
    private boolean withTime;

    @Option(names = "--rows", paramLabel = "N", description = "Examples to write (default: ${DEFAULT-VALUE}).")
    private long rows = 100_000;

    @Option(
            names = "--features",
            paramLabel = "N",
            description = "In libsvm, keys are drawn from 1 to N (default: " + DEFAULT_FEATURES + ").")
    private @Nullable Long features;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "The same seed gives the same bytes (default: ${DEFAULT-VALUE}).")
    private long seed = 1;

    @Option(
            names = "--labels",
            paramLabel = "FILE",
            description =
                    "Write the clicks to this file or topic, and give them and the impressions an id and a time. The format is csv or json.")
    private @Nullable String labels;

    @Option(
            names = "--click-delay",
            paramLabel = "TIME",
            description =
                    "With --labels: how long a click takes on average. None takes over five times that (default: 1m).")
    private Duration clickDelay = Duration.ofMinutes(1);

    @Option(names = "--overwrite", description = "Replace the file if it exists.")
    private boolean overwrite;

    @Mixin
    private SettingFlags kafka = new SettingFlags(List.of(KAFKA_PROPERTY));

    @Override
    public Integer call() throws IOException, InterruptedException {
        Require.between("--rows", rows, 1, 1_000_000_000_000L);
        Require.between("--features", features(), ClickLog.FIELDS, 1_000_000_000_000L);
        Require.between("--rate", rate, 0, 1_000_000_000);
        Require.that(
                !withTime || (format == LogFormat.JSON && KafkaTopic.isNamedBy(location)),
                "--with-time is for --format json, to a Kafka topic.");
        if (labels != null) {
            writeApart(labels);
            report.put("examples", rows).print(terminal.out());
            return 0;
        }
        if (KafkaTopic.isNamedBy(location)) {
            send(Places.topic(kafka.spec(), location), log(format == null ? LogFormat.LIBSVM : format));
            report.put("examples", rows).print(terminal.out());
            return 0;
        }
        Path output = file("--output", location);
        log(format == null ? LogFormat.byExtension(location) : format).write(output, rows, seed);
        report.put("examples", rows).put("bytes", Files.size(output)).print(terminal.out());
        return 0;
    }

    private Path file(String option, String name) throws IOException {
        Require.that(rate == 0 && !newKeys, "--rate and --new-keys are for a Kafka topic.");
        Path file = Locations.local(name)
                .orElseThrow(() -> new BadInputException(option + " must be a local file or a Kafka topic."));
        Places.requireWritableFile(option, file);
        Require.that(overwrite || !Files.exists(file), file + " exists. Pass --overwrite to replace it.");
        return file;
    }

    private void writeApart(String clicksAt) throws IOException, InterruptedException {
        boolean topics = KafkaTopic.isNamedBy(location);
        LogFormat chosen = format != null ? format : topics ? LogFormat.JSON : LogFormat.byExtension(location);
        Require.that(
                chosen == LogFormat.CSV || chosen == LogFormat.JSON, "With --labels, --format must be csv or json.");
        Require.that(features == null && !newKeys, "--features and --new-keys are for --format libsvm.");
        Require.that(
                topics == KafkaTopic.isNamedBy(clicksAt)
                        && !Locations.absolute(location).equals(Locations.absolute(clicksAt)),
                "--output and --labels must be two files, or two topics.");
        Require.that(clickDelay.toDays() < 1, "--click-delay must be under a day.");
        LateClicks feeds = new LateClicks(chosen, Impressions.REALISTIC_SIGNAL, clickDelay, seed);
        if (topics) {
            try (PacedWriter shown = new PacedWriter(Places.topic(kafka.spec(), location), rate);
                    PacedWriter clicks = new PacedWriter(Places.topic(kafka.spec(), clicksAt), 0)) {
                send(feeds, line -> shown.send(() -> line), line -> clicks.send(() -> line));
            }
            return;
        }
        try (LogFile shown = new LogFile(file("--output", location), feeds.impressionsHeader());
                LogFile clicks = new LogFile(file("--labels", clicksAt), feeds.clicksHeader())) {
            send(feeds, shown::add, clicks::add);
            clicks.commit();
            shown.commit();
        }
    }

    private void send(LateClicks feeds, LateClicks.Lines impressions, LateClicks.Lines clicks) throws IOException {
        for (long row = 0; row < rows; row++) {
            long time = timeOf(row);
            impressions.add(feeds.impressionAt(time));
            feeds.clicksUntil(time, clicks);
        }
        feeds.clicksUntil(Long.MAX_VALUE, clicks);
    }

    private long timeOf(long row) {
        return rate > 0 ? System.currentTimeMillis() : FIRST_TIME.toEpochMilli() + row * MILLIS_BETWEEN_IMPRESSIONS;
    }

    private long features() {
        return features == null ? DEFAULT_FEATURES : features;
    }

    private GeneratedLog log(LogFormat chosen) {
        if (chosen == LogFormat.LIBSVM) {
            return new ClickLog(features());
        }
        Require.that(features == null && !newKeys, "--features and --new-keys are for --format libsvm.");
        return new AdLog(chosen, Impressions.REALISTIC_SIGNAL);
    }

    /** Sends no header, since every record of a topic is an example. */
    private void send(KafkaTopic topic, GeneratedLog clicks) throws IOException, InterruptedException {
        SplittableRandom random = new SplittableRandom(seed).split();
        SplittableRandom keys = new SplittableRandom(~seed);
        try (PacedWriter writer = new PacedWriter(topic, rate)) {
            for (long row = 0; row < rows; row++) {
                long number = row;
                writer.send(() -> (withTime
                                ? "{\"time\":" + timeOf(number) + ","
                                        + clicks.line(random).substring(1)
                                : clicks.line(random))
                        + (newKeys ? " " + keys.nextLong(features() + 1, Long.MAX_VALUE) + ":1" : ""));
            }
        }
    }
}
