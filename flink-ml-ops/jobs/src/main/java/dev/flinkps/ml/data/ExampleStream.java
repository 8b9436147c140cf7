package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.reader.FileSample;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.table.TableSample;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Examples that keep arriving, and beside them the records that could not be read. An example without an id of its own
 * gets its Kafka key, or else its origin. The operators have the environment's parallelism, and uids that start with the
 * name.
 */
public final class ExampleStream {
    private final String name;
    private final DataStream<SparseExample> examples;
    private final DataStream<SparseExample> forWorkers;
    private final DataStream<DeadLetter> deadLetters;

    private ExampleStream(
            String name,
            DataStream<SparseExample> examples,
            DataStream<SparseExample> forWorkers,
            DataStream<DeadLetter> deadLetters) {
        this.name = name;
        this.examples = examples;
        this.forWorkers = forWorkers;
        this.deadLetters = deadLetters;
    }

    private static DataStream<Arrival> read(StreamExecutionEnvironment env, String name, Source<Arrival, ?, ?> source) {
        return env.fromSource(source, WatermarkStrategy.noWatermarks(), name, Arrival.TYPE)
                .uid(name + "/source");
    }

    private static ExampleStream sort(
            String name, DataStream<Arrival> arrivals, @Nullable Format format, boolean standAlone) {
        TypeInformation<SparseExample> toWorkers =
                format != null && standAlone ? ExampleLink.typeFor(format) : TypeInformation.of(SparseExample.class);
        OutputTag<SparseExample> forWorkers = new OutputTag<>("examples for workers", toWorkers);
        SingleOutputStreamOperator<SparseExample> sorted = arrivals.process(new ArrivalSorter(
                        accumulator(name), forWorkers, format == null ? Set.of() : InputCounts.columnsOf(format)))
                .name("sort out dead letters")
                .uid(name + "/dead-letters");
        return new ExampleStream(
                name, sorted, sorted.getSideOutput(forWorkers), sorted.getSideOutput(ArrivalSorter.DEAD_LETTERS));
    }

    /** Reads each string as one record, as if it were the value of a topic's record. */
    public static ExampleStream fromRecords(
            String name, DataStream<String> records, RecordFormat format, StreamSettings settings) {
        return sort(
                name,
                records.flatMap(new TextArrivals(name, new ExampleIntake(format.unwrap(), settings)), Arrival.TYPE)
                        .name(name)
                        .uid(name + "/records"),
                format.unwrap(),
                true);
    }

    /** Examples and dead letters from elsewhere, such as from a join. The letters are counted, and the first are logged. */
    public static ExampleStream of(
            String name, DataStream<SparseExample> examples, DataStream<DeadLetter> deadLetters) {
        return of(name, examples, examples, deadLetters);
    }

    /** For the library's own join: likewise, with a stream of its own {@link #forWorkers}. */
    public static ExampleStream of(
            String name,
            DataStream<SparseExample> examples,
            DataStream<SparseExample> forWorkers,
            DataStream<DeadLetter> deadLetters) {
        DataStream<Arrival> letters = deadLetters
                .map(letter -> Arrival.of(letter), Arrival.TYPE)
                .name("gather dead letters")
                .uid(name + "/gather-dead-letters");
        return new ExampleStream(name, examples, forWorkers, sort(name, letters, null, false).deadLetters);
    }

    /**
     * Reads committed records of a topic, one example each. It needs {@code flink-connector-kafka}.
     * The job fails if Kafka has deleted records that it has yet to read, unless the topic's settings have
     * an {@code auto.offset.reset}.
     */
    public static ExampleStream fromKafka(
            StreamExecutionEnvironment env,
            String name,
            KafkaTopic topic,
            RecordFormat format,
            StreamSettings settings) {
        return sort(
                name,
                read(env, name, TopicSource.of(topic, new ExampleIntake(format.unwrap(), settings), settings)),
                format.unwrap(),
                true);
    }

    /**
     * Reads each file that is in a folder or appears there, once. A file must be whole when it gets its name: names that
     * start with a dot or an underscore are left out. An entry that cannot be read becomes a dead letter.
     */
    public static ExampleStream fromFolder(
            StreamExecutionEnvironment env, String name, String folder, RecordFormat format, Duration pollEvery) {
        return fromFolder(env, name, folder, format, pollEvery, StreamSettings.DEFAULT);
    }

    /** The same, with settings. A folder has neither a start nor an end to choose. */
    public static ExampleStream fromFolder(
            StreamExecutionEnvironment env,
            String name,
            String folder,
            RecordFormat format,
            Duration pollEvery,
            StreamSettings settings) {
        if (settings.from != null || settings.untilEnd || settings.backfill != null) {
            throw new BadInputException("Only a topic can be read from a given point, or until its end.");
        }
        return sort(
                name,
                read(
                        env,
                        name,
                        new FolderSource(
                                Locations.flinkPath(folder), new ExampleIntake(format.unwrap(), settings), pollEvery)),
                format.unwrap(),
                false);
    }

    /**
     * The format with a schema, as {@link ExampleFiles#withSchema} settles it, from the first records that a topic has now.
     * It warns, with the reason, if none of them can be read. A job that is restored must use the format that it had: see {@link RecordFormat#ofModel}.
     */
    public static RecordFormat withSchema(KafkaTopic topic, RecordFormat format, Consumer<String> warnings) {
        Format given = format.unwrap();
        Format settled = given.isTable()
                ? given.settledOn(KafkaSample.cells(topic, given.forSampling(), false), warnings)
                : given;
        Intake intake = new ExampleIntake(settled.withLabels(settled.labels().orNone()), StreamSettings.DEFAULT);
        KafkaSample.arrivals(topic, intake, ArrivalSample.untilFirstExample()).warnIfUnreadable(warnings);
        return RecordFormat.wrap(settled);
    }

    /** As {@link #withSchema(KafkaTopic, RecordFormat, Consumer)}, from those files in a folder that can be read now. */
    public static RecordFormat withSchema(String folder, RecordFormat format, Consumer<String> warnings)
            throws IOException {
        if (!format.isTable()) {
            return format;
        }
        List<RecordFile.Stored> files = FileSample.chosenFrom(InputFiles.listAny(folder));
        // The others become dead letters.
        Format given = format.unwrap();
        return RecordFormat.wrap(given.settledOn(FileSample.of(files, given.forSampling(), failure -> {}), warnings));
    }

    /** For the library's own jobs: the name of the format that a topic's first record shows, if it shows one. */
    public static Optional<String> formatOf(KafkaTopic topic) {
        return KafkaSample.formatOf(topic).map(FormatKind::toString);
    }

    /** For the library's own jobs: the last examples that a job with these settings has read, as far as its consumer group shows that. */
    public static List<SparseExample> lastRead(KafkaTopic topic, RecordFormat format, StreamSettings settings) {
        return KafkaSample.lastRead(
                        topic,
                        new ExampleIntake(format.unwrap(), StreamSettings.DEFAULT),
                        topic.properties(Map.of())
                                .getProperty("group.id", Objects.requireNonNullElse(settings.group, "flink-ps")))
                .examples();
    }

    /** For the library's own jobs: the cells of the last records that a topic has now. */
    public static TableSample latestCells(KafkaTopic topic, RecordFormat format) {
        return KafkaSample.cells(topic, format.unwrap().forSampling(), true);
    }

    /** Up to 50,000 of the first examples that a topic has now, such as to try learning rates on. Dead letters are left out. */
    public static List<SparseExample> firstExamples(KafkaTopic topic, RecordFormat format) {
        return KafkaSample.arrivals(topic, new ExampleIntake(format.unwrap(), StreamSettings.DEFAULT))
                .examples();
    }

    /** As {@link #firstExamples(KafkaTopic, RecordFormat)}, from the files that are in a folder now. */
    public static List<SparseExample> firstExamples(String folder, RecordFormat format) throws IOException {
        return ArrivalSample.of(
                        FileSample.chosenFrom(InputFiles.listAny(folder)),
                        new ExampleIntake(format.unwrap(), StreamSettings.DEFAULT))
                .examples();
    }

    private static String accumulator(String name) {
        return name + " dead letters";
    }

    public DataStream<SparseExample> examples() {
        return examples;
    }

    /** For the library's own jobs: the same examples, which may go only straight into {@code ParameterServer.on}. */
    public DataStream<SparseExample> forWorkers() {
        return forWorkers;
    }

    public DataStream<DeadLetter> deadLetters() {
        return deadLetters;
    }

    /** How many dead letters there have been, according to a job's accumulators. */
    public long deadLetterCount(Map<String, Object> accumulators) {
        return (Long) accumulators.getOrDefault(accumulator(name), 0L);
    }
}
