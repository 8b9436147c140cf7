package dev.flinkps.cli.internal.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.input.KafkaOptions;
import dev.flinkps.cli.internal.resume.Origin;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.internal.files.Locations;
import dev.flinkps.ml.data.EventFeed;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.StreamSettings;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ScoredBatch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code train} does with input that keeps arriving. */
public final class StreamOptions {
    private static final Duration POLL_FOLDER = Duration.ofSeconds(1);
    private static final String TYPED_KEYS = "typed-kafka-keys";
    private static final Map<String, String> KEYS_AS_TEXT =
            Map.of("key.deserializer", "org.apache.kafka.common.serialization.StringDeserializer");

    @Option(names = "--watch", description = "Go on learning from the files that appear in the folder --data.")
    boolean watch;

    @Option(names = "--until-end", description = "End at the offsets that the Kafka topic has now.")
    boolean untilEnd;

    @Option(
            names = "--from",
            paramLabel = "WHEN",
            description =
                    "Where a new run starts in the Kafka topic: earliest (the default), latest, or a time such as 2026-03-01T12:00:00Z.")
    private @Nullable String from;

    @Option(
            names = "--stop-after",
            paramLabel = "TIME",
            description = "Stop a stream after this long, and save the model, as Ctrl-C does.")
    @Nullable
    Duration stopAfter;

    @Option(
            names = "--linger",
            paramLabel = "TIME",
            description =
                    "The longest that an example of a stream waits for its batch to fill (default: 20ms, and 5s for two-tower).")
    public Duration linger = Duration.ofMillis(20);

    @Option(
            names = "--predictions",
            paramLabel = "TOPIC|DIR",
            description =
                    "Write each example's id and score, as JSON and exactly once, to kafka://HOST:PORT/TOPIC or a folder.")
    private @Nullable String predictions;

    @Option(
            names = "--dead-letters",
            paramLabel = "TOPIC|DIR",
            description = "Likewise for bad records, with the reason. Otherwise they are only counted.")
    private @Nullable String deadLetters;

    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    private String group = "flink-ps";
    private boolean keysAsText;

    /** The consumer group is named after the output, so that it stays the same when a run goes on. */
    void nameGroupAfter(String output) {
        group = "flink-ps-" + new File(Locations.absolute(output)).getName();
    }

    /** The impressions in a checkpoint of release 0.3 wait under ids that were read as text, and their clicks must find them. */
    void keepKeysOf(Origin origin) {
        keysAsText =
                origin.kind() == Origin.Kind.CHECKPOINT && !origin.properties().containsKey(TYPED_KEYS);
    }

    /** What {@link #keepKeysOf} looks for in the checkpoint of a join. */
    Map<String, String> keyProperties(String data, String labels) {
        return !keysAsText && (KafkaTopic.isNamedBy(data) || KafkaTopic.isNamedBy(labels))
                ? Map.of(TYPED_KEYS, "true")
                : Map.of();
    }

    boolean hasPredictions() {
        return predictions != null;
    }

    boolean hasOutputs() {
        return predictions != null || deadLetters != null;
    }

    boolean isStream(String data) {
        return watch || KafkaTopic.isNamedBy(data);
    }

    /** Whether the input has an end. */
    boolean ends(String data) {
        return untilEnd || !isStream(data);
    }

    /** Finds what is wrong before a job is submitted, which would retry for ever. */
    void check(String data, boolean joins, Duration checkpointInterval) throws IOException, InterruptedException {
        Require.that(!untilEnd || KafkaTopic.isNamedBy(data), "--until-end is for a Kafka topic.");
        Require.that(from == null || KafkaTopic.isNamedBy(data), "--from is for a Kafka topic.");
        Require.that(linger.toMillis() >= 2, "--linger must be at least 2ms.");
        if (!isStream(data) && !joins) {
            Require.that(
                    stopAfter == null && predictions == null && deadLetters == null,
                    "--stop-after, --predictions and --dead-letters are for a stream: a Kafka topic, a folder with --watch, or a join with --labels.");
            return;
        }
        if (KafkaTopic.isNamedBy(data)) {
            Require.that(!watch, "--watch is for a folder. A topic is always watched.");
            topic(data).requireExists();
        } else if (watch) {
            Locations.local(data)
                    .ifPresent(folder -> Require.that(
                            Files.isDirectory(folder), "--watch needs a folder, which " + data + " is not."));
        }
        checkOutput("--predictions", predictions, data, checkpointInterval);
        checkOutput("--dead-letters", deadLetters, data, checkpointInterval);
    }

    private void checkOutput(String option, @Nullable String location, String data, Duration checkpointInterval)
            throws IOException, InterruptedException {
        if (location == null) {
            return;
        }
        requireOutside(option, location, data);
        if (KafkaTopic.isNamedBy(location)) {
            Duration longest = topic(location).transactionTimeout().dividedBy(2);
            Require.that(
                    checkpointInterval.compareTo(longest) <= 0,
                    "With a topic as " + option + ", --checkpoint-interval may be at most " + longest.toSeconds()
                            + "s, or Kafka would drop its transactions. Raise transaction.timeout.ms to allow more.");
            topic(location).createIfMissing();
        } else {
            Require.writableLocation(option, location);
            JsonLines.requireSinkable(option, location);
        }
    }

    /** What is written into the input would come back as records. */
    static void requireOutside(String option, String location, String data) {
        requireOutside(option, location, "--data", data);
    }

    static void requireOutside(String option, String location, String dataOption, String data) {
        Require.that(
                !(Locations.absolute(location) + "/")
                        .startsWith(Locations.absolute(data).replaceFirst("/?$", "/")),
                option + " must lie outside of " + dataOption + ".");
    }

    KafkaTopic topic(String location) {
        return kafka.topic(location);
    }

    private StreamSettings start() {
        if (from == null || from.equalsIgnoreCase("earliest")) {
            return StreamSettings.DEFAULT;
        }
        if (from.equalsIgnoreCase("latest")) {
            return StreamSettings.DEFAULT.fromLatest();
        }
        try {
            return StreamSettings.DEFAULT.from(OffsetDateTime.parse(from).toInstant());
        } catch (DateTimeParseException e) {
            throw new BadInputException(
                    "--from takes earliest, latest, or a time with its zone such as 2026-03-01T12:00:00Z, but got \""
                            + from + "\".",
                    e);
        }
    }

    /** In least squares without scaling, a gradient is the product of a label and a value, and so both must be smaller. */
    static float largestValue(boolean plainSquares) {
        return plainSquares ? 1e8f : 1e12f;
    }

    public ExampleStream open(
            StreamExecutionEnvironment env,
            String data,
            RecordFormat format,
            boolean plainSquares,
            double negativeRate) {
        StreamSettings settings = start().withLargest(largestValue(plainSquares))
                .untilEnd(untilEnd)
                .reportingTo(group)
                .keepingNegatives(negativeRate);
        RecordFormat records = format.withLabels(format.labels().orNone());
        // Flink's 100 ms would be most of the time from a record to its update.
        env.setBufferTimeout(Math.min(100, Math.max(1, linger.toMillis() / 4)));
        return watch
                ? ExampleStream.fromFolder(env, "input", data, records, POLL_FOLDER, settings)
                : ExampleStream.fromKafka(env, "input", topic(data), records, settings);
    }

    /** One side of a join. It ends if {@code --data} does. */
    EventFeed feed(DataOptions data, String location, RecordFormat format, float largest) {
        if (KafkaTopic.isNamedBy(location)) {
            return EventFeed.ofTopic(keysAsText ? topic(location).with(KEYS_AS_TEXT) : topic(location), format)
                    .withSettings(start().withLargest(largest)
                            .untilEnd(ends(data.path))
                            .reportingTo(group));
        }
        EventFeed files = (ends(data.path)
                        ? EventFeed.ofFiles(location, format)
                        : EventFeed.ofFolder(location, format, POLL_FOLDER))
                .withSettings(StreamSettings.DEFAULT.withLargest(largest));
        return data.onBadLine == DataOptions.OnBadLine.SKIP || deadLetters != null ? files.skippingBadLines() : files;
    }

    /** What stays the same about a stream's source. Brokers come and go, so a topic is known by its name. */
    static String identityOf(String location, boolean ends) throws IOException {
        if (KafkaTopic.isNamedBy(location)) {
            return "topic " + KafkaTopic.parse(location).name();
        }
        return Locations.absolute(location)
                + (ends
                        ? ", "
                                + ExampleFiles.at(location, RecordFormat.libSvm())
                                        .fingerprint()
                        : "");
    }

    /** Nothing that is written may come back as a label. */
    void requireOutputsOutside(String labels) {
        Optional.ofNullable(predictions)
                .ifPresent(location -> requireOutside("--predictions", location, "--labels", labels));
        Optional.ofNullable(deadLetters)
                .ifPresent(location -> requireOutside("--dead-letters", location, "--labels", labels));
    }

    void addOutputs(
            DataStream<ScoredBatch> scores, ExampleStream input, String runId, ModelKind kind, List<String> classes) {
        if (predictions != null) {
            write(JsonLines.ofScores(scores, kind, classes), "predictions", predictions, runId);
        }
        if (deadLetters != null) {
            write(JsonLines.ofDeadLetters(input.deadLetters()), "dead-letters", deadLetters, runId);
        }
    }

    private void write(DataStream<Tuple2<String, String>> lines, String name, String location, String runId) {
        Sink<Tuple2<String, String>> sink = KafkaTopic.isNamedBy(location)
                ? topic(location)
                        .sink(
                                "flink-ps-" + name + "-" + runId,
                                line -> line.f0.getBytes(UTF_8),
                                line -> line.f1.getBytes(UTF_8))
                : JsonLines.folderSink(location);
        lines.sinkTo(sink).name(name).uid(name + "/sink");
    }
}
