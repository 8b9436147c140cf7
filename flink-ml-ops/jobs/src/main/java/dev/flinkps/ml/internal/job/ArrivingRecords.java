package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.SCALE;
import static dev.flinkps.ml.learn.ModelSettings.UPDATE_FUNCTION;
import static dev.flinkps.ml.learn.ScheduleSettings.NEGATIVE_RATE;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.FROM;
import static dev.flinkps.ml.settings.InputSettings.LINGER;
import static dev.flinkps.ml.settings.InputSettings.UNTIL_END;
import static dev.flinkps.ml.settings.InputSettings.WATCH;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.data.Backfill;
import dev.flinkps.ml.data.EventFeed;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.data.StreamSettings;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.spec.Spec;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The labelled records of a topic or of a watched folder. */
public record ArrivingRecords(Spec spec) implements StreamInput {
    static final Duration POLL_FOLDER = Duration.ofSeconds(1);

    /** Whether the data is a topic or a watched folder. */
    public static boolean areIn(Spec spec) {
        return spec.is(WATCH) || spec.find(DATA).filter(KafkaTopic::isNamedBy).isPresent();
    }

    /** Whether the data has an end. */
    public static boolean end(Spec spec) {
        return spec.is(UNTIL_END) || !areIn(spec);
    }

    static void check(Spec spec) throws IOException, InterruptedException {
        boolean topic = spec.find(DATA).filter(KafkaTopic::isNamedBy).isPresent();
        Stream.of(UNTIL_END, FROM)
                .forEach(setting -> Require.that(
                        topic || spec.text(setting).orElse("false").equals("false"),
                        setting + " is for a Kafka topic."));
        if (topic) {
            Require.that(!spec.is(WATCH), "`watch` is for a folder. A topic is always watched.");
            Places.topic(spec, spec.get(DATA)).requireExists();
        } else if (spec.is(WATCH)) {
            Places.requireFolder(spec.get(DATA), "`watch` needs a folder");
        }
    }

    public static Duration linger(Spec spec) {
        // For two towers a batch of one has no negatives, and teaches nothing.
        return spec.find(LINGER).orElse(Duration.ofMillis(spec.get(MODEL).retrieves() ? 5000 : 20));
    }

    /** In least squares without scaling, a gradient is the product of a label and a value, and so both must be smaller. */
    static StreamSettings bounds(Spec spec) {
        boolean plainSquares =
                spec.get(MODEL).isLeastSquares() && !spec.find(SCALE).orElse(true) && !spec.has(UPDATE_FUNCTION);
        return StreamSettings.DEFAULT.withLargest(plainSquares ? 1e8f : 1e12f);
    }

    /** The consumer group is named after the output, so that it stays the same when a run goes on. */
    static StreamSettings ofTopic(Spec spec, String location) {
        StreamSettings settings = Backfills.of(spec, location)
                .map(bounds(spec)::after)
                .orElse(bounds(spec))
                .untilEnd(end(spec))
                .reportingTo("flink-ps"
                        + spec.find(OUTPUT)
                                .map(output -> "-" + new File(Locations.absolute(output)).getName())
                                .orElse(""));
        String from = spec.get(FROM);
        try {
            return switch (from.toLowerCase(Locale.ROOT)) {
                case "earliest" -> settings;
                case "latest" -> settings.fromLatest();
                default -> settings.from(OffsetDateTime.parse(from).toInstant());
            };
        } catch (DateTimeParseException e) {
            throw new BadInputException(
                    "`from` takes earliest, latest, or a time with its zone such as 2026-03-01T12:00:00Z, but got \""
                            + from + "\".",
                    e);
        }
    }

    static RecordFormat labelOptional(RecordFormat format) {
        return format.withLabels(format.labels().orNone());
    }

    private KafkaTopic topic() {
        return Places.topic(spec, spec.get(DATA));
    }

    @Override
    public RecordFormat withSchema(RecordFormat given, Consumer<String> warnings) throws IOException {
        return spec.is(WATCH)
                ? ExampleStream.withSchema(spec.get(DATA), given, warnings)
                : ExampleStream.withSchema(topic(), given, warnings);
    }

    @Override
    public List<SparseExample> firstExamples(RecordFormat format) throws IOException {
        Optional<Backfill> history = Backfills.of(spec, spec.get(DATA));
        if (history.isPresent()) {
            return ExampleStream.firstExamples(
                    history.get().path(),
                    labelOptional(format).with("format", history.get().formatName()));
        }
        return spec.is(WATCH)
                ? ExampleStream.firstExamples(spec.get(DATA), labelOptional(format))
                : ExampleStream.firstExamples(topic(), labelOptional(format));
    }

    @Override
    public Opened open(StreamExecutionEnvironment env, RecordFormat format, Spec settled, FeatureStream.Tables tables)
            throws IOException {
        StreamSettings settings = ofTopic(settled, settled.get(DATA)).keepingNegatives(settled.get(NEGATIVE_RATE));
        // Flink's 100 ms would be most of the time from a record to its update.
        env.setBufferTimeout(Math.min(100, Math.max(1, linger(settled).toMillis() / 4)));
        if (settled.has(FEATURES)) {
            EventFeed records = spec.is(WATCH)
                    ? EventFeed.ofFolder(spec.get(DATA), labelOptional(format), POLL_FOLDER)
                    : EventFeed.ofTopic(topic(), labelOptional(format));
            FeatureStream featured = FeatureFeeds.open(env, "input", records.withSettings(settings), settled, tables);
            return new Opened(
                    ExampleStream.of("input", featured.examples(), featured.forWorkers(), featured.deadLetters()),
                    Map.of());
        }
        return new Opened(
                spec.is(WATCH)
                        ? ExampleStream.fromFolder(
                                env, "input", spec.get(DATA), labelOptional(format), POLL_FOLDER, settings)
                        : ExampleStream.fromKafka(env, "input", topic(), labelOptional(format), settings),
                Map.of());
    }
}
