package dev.flinkps.ml.data;

import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.reader.FileSample;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import dev.flinkps.ml.internal.roll.EventLog;
import dev.flinkps.ml.internal.roll.IdRules;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A topic, a watched folder or plain files, whose records are impressions or labels with an id and a time. It gives them timestamps
 * and watermarks that suit a join. Immutable: each setting returns a new feed.
 *
 * <p>Unless a feed is {@link #inOrder}, the order of its backlog does not matter. Time then stands still until a bounded feed has
 * been read to its end, and in a watched folder until the files that were waiting together have been read. An unbounded topic has a watermark for each partition.
 */
public final class EventFeed {
    private static final int BAD_RECORDS_TO_REFUSE = 20;

    /** A feed in a job. The events have their times as timestamps. */
    public record Events<T>(DataStream<T> events, DataStream<DeadLetter> deadLetters) {}

    /** An impression or a label, with its time in milliseconds since 1970. */
    public record Timed<T>(T event, long time) {}

    private final @Nullable KafkaTopic topic;
    private final String path;
    private final @Nullable Duration pollEvery;
    private final Format format;

    // Set only on a fresh copy, before anyone else sees it.
    private StreamSettings settings = StreamSettings.DEFAULT;
    private @Nullable String time;
    private Duration outOfOrder = Duration.ofMinutes(1);
    private Duration idleAfter = Duration.ofSeconds(30);
    private boolean inOrder;
    private boolean skipsBadLines;
    private boolean allClicks;

    private EventFeed(@Nullable KafkaTopic topic, String path, @Nullable Duration pollEvery, Format format) {
        this.topic = topic;
        this.path = path;
        this.pollEvery = pollEvery;
        this.format = format;
    }

    /** The id is the format's column {@code id}, or else the record's key. The time is Kafka's, unless it is read {@link #withTime} a column. */
    public static EventFeed ofTopic(KafkaTopic topic, RecordFormat format) {
        return new EventFeed(topic, topic.name(), null, format.unwrap());
    }

    /** The files of a folder, as {@link ExampleStream#fromFolder} finds them. */
    public static EventFeed ofFolder(String folder, RecordFormat format, Duration pollEvery) {
        return new EventFeed(null, folder, pollEvery, format.unwrap());
    }

    /** A file, or the files below a folder. A bad line fails the job, unless they are read {@link #skippingBadLines}. */
    public static EventFeed ofFiles(String path, RecordFormat format) {
        return new EventFeed(null, path, null, format.unwrap());
    }

    private EventFeed with(Format newFormat, Consumer<EventFeed> change) {
        EventFeed copy = new EventFeed(topic, path, pollEvery, newFormat);
        copy.settings = settings;
        copy.time = time;
        copy.outOfOrder = outOfOrder;
        copy.idleAfter = idleAfter;
        copy.inOrder = inOrder;
        copy.skipsBadLines = skipsBadLines;
        copy.allClicks = allClicks;
        change.accept(copy);
        return copy;
    }

    /** Where a topic starts and ends, and the largest value. The join has the negative rate. */
    public EventFeed withSettings(StreamSettings given) {
        if (given.negativeRate < 1 && !format.has(FEATURES)) {
            throw new BadInputException("Impressions have no labels yet, so give the negative rate to the join.");
        }
        if (topic == null && (given.from != null || given.untilEnd || given.backfill != null)) {
            throw new BadInputException("Only a topic can be read from a given point, or until its end.");
        }
        return with(format, copy -> copy.settings = given);
    }

    /** The column of the times: ISO 8601, or seconds, milliseconds, microseconds or nanoseconds since 1970. */
    public EventFeed withTime(String column) {
        return with(format, copy -> copy.time = column);
    }

    /** How far a record's time may lie behind those before it. The default is a minute. */
    public EventFeed withOutOfOrder(Duration most) {
        if (most.isNegative() || most.toDays() > 3650) {
            throw new BadInputException("Records may be out of order by 0 to 3650 days, and not by " + most + ".");
        }
        return with(format, copy -> copy.outOfOrder = most);
    }

    /** Promises that the backlog is in order too, with files taken by their names, so that time may pass while it is read. */
    public EventFeed inOrder() {
        return with(format, copy -> copy.inOrder = true);
    }

    /**
     * After so long without a record, a partition no longer holds the others back. The default is 30 seconds. One that has had a steady
     * flow of records is waited for at least an hour.
     */
    public EventFeed withIdleAfter(Duration quiet) {
        if (quiet.toSeconds() < 1 || quiet.toDays() > 3650) {
            throw new BadInputException(
                    "A partition may count as idle after 1 second to 3650 days, and not after " + quiet + ".");
        }
        return with(format, copy -> copy.idleAfter = quiet);
    }

    /** Makes dead letters of the bad lines in plain files, as other feeds always do. */
    public EventFeed skippingBadLines() {
        return with(format, copy -> copy.skipsBadLines = true);
    }

    /** For labels: each record is a click, even if it has a column that looks like a label, such as a pixel's y. */
    public EventFeed allClicks() {
        return with(format, copy -> copy.allClicks = true);
    }

    /** For impressions: the same feed with a schema, as {@link ExampleFiles#withSchema} settles it from the records that are there now. */
    public EventFeed withSchema(Consumer<String> warnings) throws IOException {
        RecordFormat unlabelled = RecordFormat.wrap(format.withLabelsComingLater());
        RecordFormat settled = topic != null
                ? ExampleStream.withSchema(topic, unlabelled, warnings)
                : isBounded()
                        ? ExampleFiles.at(path, unlabelled).withSchema(warnings).resolvedFormat()
                        : ExampleStream.withSchema(path, unlabelled, warnings);
        return with(
                settled.spec()
                        .find(SCHEMA)
                        .map(schema -> format.with(SCHEMA, schema))
                        .orElse(format),
                copy -> {});
    }

    public RecordFormat format() {
        return RecordFormat.wrap(format);
    }

    /** Whether it ends. */
    public boolean isBounded() {
        return topic != null ? settings.untilEnd : pollEvery == null;
    }

    private EventColumns columns() {
        if (topic == null && (time == null || (!format.has(ID) && !format.is(FormatKind.VW)))) {
            throw new BadInputException(
                    path + " is no topic, so name its columns with the setting `id` and the setting `time`.");
        }
        return new EventColumns(format.find(ID).orElse(null), time);
    }

    /** Adds operators whose uids start with the name. A label that an impression has of its own does not count. */
    public Events<SparseExample> impressions(StreamExecutionEnvironment env, String name) {
        return read(env, name, ImpressionIntake.of(format, columns(), settings.largest), SparseExample.class, false);
    }

    /** Likewise. The format is that of a table, and a record without the label's column is a click. */
    public Events<Label> labels(StreamExecutionEnvironment env, String name) {
        return read(env, name, LabelIntake.of(format, columns(), settings.largest, allClicks), Label.class, false);
    }

    /** For the library's own features: each record as an entry with its event. */
    public Events<byte[]> eventEntries(StreamExecutionEnvironment env, String name, IdRules rules) {
        Format plain = format.withFeaturesComingLater();
        EventColumns ofJoin = rules.hasFeeds() ? columns() : null;
        Format read = ofJoin == null ? plain : plain.withLabelsComingLater().withCells(ofJoin.names());
        return read(env, name, new EventIntake(read, settings, rules, ofJoin, topic != null), byte[].class, true);
    }

    /** Likewise for the labels of a head. Their dead letters are left to the join. */
    public DataStream<byte[]> labelEntries(StreamExecutionEnvironment env, String name, int head, boolean areNeeded) {
        Intake labels = LabelIntake.of(format, columns(), settings.largest, allClicks);
        return read(env, name, new EventIntake.OfLabels(labels, head, areNeeded), byte[].class, true)
                .events();
    }

    /** For the library's own features: what reads the examples in those entries. */
    public SerializableSupplier<Codec<SparseExample>> exampleCodecs() {
        Format plain = format.withFeaturesComingLater();
        boolean standAlone = topic != null;
        return () -> ExampleLink.forState(plain, standAlone);
    }

    /** For the library's own features: the type for those examples on an edge into a loop's workers. */
    public TypeInformation<SparseExample> typeForWorkers() {
        Format plain = format.withFeaturesComingLater();
        boolean standAlone = topic != null;
        return CodecTypes.ofLink(TypeInformation.of(SparseExample.class), () -> new ExampleLink(plain, standAlone));
    }

    /** For the library's own features: reads the labels of plain files, in this thread. */
    public void forEachLabel(EventLog.LabelVisitor visitor) throws IOException {
        Intake intake = LabelIntake.of(format, columns(), settings.largest, allClicks);
        InputFiles files = InputFiles.list(path);
        for (int file = 0; file < files.count(); file++) {
            RecordFile.Stored stored = files.stored(file);
            Intake.Decoder decoder = intake.open();
            try (Records records = RecordFile.of(stored, intake.format()).open(0, 0)) {
                while (records.next()) {
                    Arrival arrival =
                            decoder.arrivalOf(RawRecord.at(records, stored)).orElse(Arrival.CAUGHT_UP);
                    Label label = arrival.label();
                    DeadLetter letter = arrival.deadLetter();
                    if (label != null) {
                        visitor.visit(label.id(), label.value(), arrival.time());
                    } else if (letter != null && !skipsBadLines) {
                        throw FeedClock.refusal(letter, " Call `skippingBadLines()` to count and skip such lines.");
                    }
                }
            }
        }
    }

    /** Features must be fresh, so their time goes on while a live partition pauses. */
    private <T> Events<T> read(
            StreamExecutionEnvironment env, String name, Intake intake, Class<T> type, boolean forFeatures) {
        Source<Arrival, ?, ?> source = topic != null
                ? TopicSource.of(topic, intake, settings)
                : new FolderSource(Locations.flinkPath(path), intake, pollEvery);
        FeedClock.Pace pace = topic != null || (isBounded() && !inOrder)
                ? FeedClock.Pace.NEVER
                : inOrder ? FeedClock.Pace.WHILE_READING : FeedClock.Pace.WHEN_CAUGHT_UP;
        // Readers of different files would not know each other's times.
        int parallelism = pace == FeedClock.Pace.NEVER ? env.getParallelism() : 1;
        if (topic != null && (forFeatures || !isBounded())) {
            // A reader without a partition would hold the time back until it counts as idle.
            parallelism = Math.min(parallelism, KafkaSample.partitionsOf(topic));
        }
        SingleOutputStreamOperator<T> events = env.fromSource(source, watermarks(forFeatures), name, Arrival.TYPE)
                .uid(name + "/source")
                .setParallelism(parallelism)
                .transform(
                        name + " clock",
                        TypeInformation.of(type),
                        new FeedClock<>(
                                type,
                                pace,
                                outOfOrder.toMillis(),
                                topic == null && isBounded() && !skipsBadLines,
                                forFeatures && !isBounded(),
                                settings.backfill == null ? 0 : idleAfter.toMillis(),
                                InputCounts.columnsOf(format)))
                .uid(name + "/clock")
                .setParallelism(parallelism);
        return new Events<>(events, events.getSideOutput(ArrivalSorter.DEAD_LETTERS));
    }

    private WatermarkStrategy<Arrival> watermarks(boolean followsThePresent) {
        if (topic == null || (isBounded() && !inOrder)) {
            return WatermarkStrategy.noWatermarks();
        }
        long millis = outOfOrder.toMillis();
        // A bounded partition ends by itself, and beside one that has, an idle one would seem to have ended too.
        if (isBounded()) {
            return unused -> new SteadyWatermarks(millis, System::currentTimeMillis);
        }
        long idleMillis = idleAfter.toMillis();
        return context -> new PartitionWatermarks(
                new SteadyWatermarks(millis, System::currentTimeMillis),
                idleMillis,
                context.getInputActivityClock()::relativeTimeMillis,
                followsThePresent);
    }

    /**
     * Up to 50,000 of the first impressions that are there now.
     *
     * @throws BadInputException if nearly all records are bad
     */
    public List<Timed<SparseExample>> firstImpressions() throws IOException {
        return first(ImpressionIntake.of(format, columns(), settings.largest)).stream()
                .map(event -> new Timed<>(requireNonNull(event.example()), event.time()))
                .toList();
    }

    /** Likewise, up to 200,000 labels. */
    public List<Timed<Label>> firstLabels() throws IOException {
        return first(LabelIntake.of(format, columns(), settings.largest, allClicks)).stream()
                .map(event -> new Timed<>(requireNonNull(event.label()), event.time()))
                .toList();
    }

    private List<Arrival> first(Intake intake) throws IOException {
        Backfill history = settings.backfill;
        ArrivalSample sample = history != null
                ? history.firstArrivals(intake)
                : topic != null
                        ? KafkaSample.arrivals(topic, intake)
                        : ArrivalSample.of(
                                FileSample.chosenFrom(isBounded() ? InputFiles.list(path) : InputFiles.listAny(path)),
                                intake);
        if (sample.letters > 3 * sample.events.size()
                && sample.letters >= (isBounded() && sample.events.isEmpty() ? 1 : BAD_RECORDS_TO_REFUSE)) {
            throw FeedClock.refusal(
                    requireNonNull(sample.firstLetter),
                    (sample.events.isEmpty() ? " None" : " Few") + " of the first records of " + path + " can be read."
                            + (intake instanceof LabelIntake
                                            && sample.firstLetter.reason().contains("label")
                                    ? " If each is a click, call `allClicks()`."
                                    : ""));
        }
        return sample.events;
    }
}
