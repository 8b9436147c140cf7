package dev.flinkps.ml.data;

import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.data.Dataset;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.metric.Metrics;
import dev.flinkps.ml.internal.parser.ClassNames;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.parser.LabelCheck;
import dev.flinkps.ml.internal.reader.FileLayout;
import dev.flinkps.ml.internal.reader.FileSample;
import dev.flinkps.ml.internal.reader.FormatNames;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import dev.flinkps.ml.internal.reader.SchemaReview;
import dev.flinkps.ml.internal.reader.StripePosition;
import dev.flinkps.ml.internal.roll.EventLog;
import dev.flinkps.ml.internal.roll.FileFeatures;
import dev.flinkps.ml.internal.roll.IdRules;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.Numbers;
import java.io.IOException;
import java.io.Reader;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Examples in files: text, plain or compressed, or Parquet.
 *
 * <p>Workers take turns by record, so that line ends, blanks and compression cannot change which worker learns what. With
 * many files, fewer workers share each. For large files, see {@link #splitByBytes}.
 */
public final class ExampleFiles implements Dataset<SparseExample> {
    private static final long serialVersionUID = 1L;

    /** The metric that counts the lines which {@link #skippingBadLines} left out. */
    public static final String BAD_LINES = "bad_lines";

    private static final int STRIPES_PER_WORKER = 4;

    private static final long LARGE_FILE_BYTES = 64 << 20;

    private final InputFiles files;
    private final String content;
    private final Format format;
    private final Reading reading;

    /** Null unless its records get features from events. */
    private final @Nullable FileFeatures features;

    private ExampleFiles(
            InputFiles files, String content, Format format, Reading reading, @Nullable FileFeatures features) {
        this.features = features;
        this.files = files;
        this.content = content;
        this.format = format;
        this.reading = reading;
    }

    private ExampleFiles with(Reading other) {
        return new ExampleFiles(files, content, format, other, features);
    }

    /**
     * The examples in a file, or in all files below a folder, in the order of their names. Names that start with a dot
     * or an underscore are left out.
     *
     * @throws BadInputException if the path is missing or holds no example
     */
    public static ExampleFiles at(String path, RecordFormat format) throws IOException {
        InputFiles files = InputFiles.list(path);
        return new ExampleFiles(files, files.fingerprint(), format.unwrap(), Reading.ALL, null);
    }

    /** The format that the first file at or below a path shows, by its name or its content: one of those for {@link RecordFormat#of}. */
    public static Optional<String> formatAt(String path) throws IOException {
        return FormatNames.of(InputFiles.listAny(path)).map(FormatKind::toString);
    }

    /**
     * The same files, with each column's kind settled once, from the format's settings and a sample of the first rows. Save
     * {@link #resolvedFormat} with the model. A schema that the format has already gains the columns that are new. Formats
     * without columns stay as they are.
     *
     * @param warnings hears what may be a mistake
     * @throws BadInputException for a setting that names no column
     */
    public ExampleFiles withSchema(Consumer<String> warnings) throws IOException {
        if (!format.isTable()) {
            return this;
        }
        TableSample sample = FileSample.of(FileSample.chosenFrom(files), format.forSampling(), failure -> {
            throw failure;
        });
        ExampleFiles settled = new ExampleFiles(files, content, format.settledOn(sample, warnings), reading, features);
        if (files.count() > 1 || format.has(SCHEMA)) {
            settled.reviewColumns(warnings);
        }
        return settled;
    }

    /**
     * Warns of the schema's columns that the files lack, as far as the first rows of up to 32 of them show.
     *
     * @throws BadInputException if they have none of its features, or if a setting contradicts it
     */
    public void reviewColumns(Consumer<String> warnings) throws IOException {
        SchemaReview.review(FileSample.chosenFrom(files), format, warnings);
    }

    /** Warns if labels of two classes were all of one, or had more values than two. The metrics are those of a job that has read these files. */
    public void reviewLabels(Metrics metrics, Consumer<String> warnings) {
        LabelCheck.review(metrics, files.location(), format, warnings);
    }

    /** The format to score with: it has the schema, or without one, the label's name or the columns as the first file shows them. */
    public RecordFormat resolvedFormat() throws IOException {
        return RecordFormat.wrap(
                format.schema().isPresent()
                        ? format
                        : FileLayout.of(files.stored(0), format).resolved());
    }

    /** The same files in another format. */
    public ExampleFiles withFormat(RecordFormat other) {
        return new ExampleFiles(files, content, other.unwrap(), reading, features);
    }

    /** Differs whenever one of the files that were listed is another, or has been written. */
    public String stamp() throws IOException {
        return files.stamp();
    }

    /** For the library's own jobs: these files as events. */
    public EventLog asLog(IdRules rules, List<EventLog.LabelFeed> feeds) {
        return new EventLog(files, format, reading.skipsBadLines(), rules, feeds);
    }

    /** For the library's own jobs: the same files, whose records get these features. */
    public ExampleFiles withFeatures(FileFeatures computed) {
        return new ExampleFiles(files, content, format, reading, computed);
    }

    /** For the library's own jobs: those that {@link #withFeatures} has given. */
    public Optional<FileFeatures> features() {
        return Optional.ofNullable(features);
    }

    private RecordFile fileAt(int number, Format as) throws IOException {
        return features == null ? RecordFile.of(files.stored(number), as) : features.file(number, as, false);
    }

    /** Counts and skips bad lines. By default the first one fails the job, with its file and line. */
    public ExampleFiles skippingBadLines() {
        return with(reading.skippingBadLines());
    }

    /** The same examples, {@link SparseExample#asHeldOut held out} for validation. */
    public ExampleFiles asHeldOut() {
        return with(reading.asHeldOut());
    }

    /**
     * Has workers take turns in each file of 64 MiB or more by blocks of 4 MiB, or by ranges of Parquet's rows, so that each byte
     * is read once. Compressed text cannot be divided, nor can a file whose first lines have quoted line breaks.
     */
    public ExampleFiles splitByBytes() {
        return splitFrom(LARGE_FILE_BYTES);
    }

    /** Has all workers share each file, however many there are. Files that differ, as by their label, then reach all workers alike. */
    public ExampleFiles sharedEvenly() {
        return with(reading.sharingEvenly());
    }

    /**
     * Looks at about a thousand labels from all over the files. Unless they are mixed, learn the files {@link #sharedEvenly} and
     * {@link #shuffled}.
     *
     * @param numbers whether the labels are amounts, and not classes
     */
    public LabelOrder labelOrder(boolean numbers) throws IOException {
        return LabelProbe.of(files, format, numbers);
    }

    /** Divides large Parquet files as release 0.3 and those before it did, which a replay of their traces needs. */
    public ExampleFiles splitByRowGroups() {
        return with(reading.byRowGroups());
    }

    ExampleFiles splitFrom(long bytes) {
        return with(reading.dividingFrom(bytes));
    }

    /** All records but those of {@link #onlyEvery}. */
    public ExampleFiles withoutEvery(int n) {
        return with(reading.settingApart(atLeastTwo(n), false));
    }

    /** About one record in {@code n}, picked by a hash of its place in its file. */
    public ExampleFiles onlyEvery(int n) {
        return with(reading.settingApart(atLeastTwo(n), true));
    }

    /** All positives, and this share of the negatives, picked by a hash of their places. Tell the learner {@code withNegativeRate}. */
    public ExampleFiles keepingNegatives(double share) {
        return with(reading.keepingNegatives(Negatives.checkedRate(share)));
    }

    private static int atLeastTwo(int n) {
        if (n < 2) {
            throw new BadInputException("One record in " + n + " cannot be set apart: give 2 or more.");
        }
        return n;
    }

    /** Reads all labels, and returns the format with them as its classes: numbers in their order, and then words in theirs. */
    public RecordFormat formatWithClasses() throws IOException {
        TreeSet<String> names = new TreeSet<>(
                Comparator.<String>comparingDouble(Numbers::plain).thenComparing(String.CASE_INSENSITIVE_ORDER));
        Format listening = format.listeningToLabels(name -> {
            if (names.add(name) && names.size() > ClassNames.MAX_CLASSES) {
                throw new BadInputException(files.name(0) + " has more than " + ClassNames.MAX_CLASSES
                        + " different labels, which is the limit for classes.");
            }
        });
        new ExampleFiles(files, content, listening, reading, features).forEach(example -> {});
        if (names.size() < 2) {
            throw new BadInputException(files.name(0)
                    + " has fewer than two different labels. Name all classes with the setting `classes`.");
        }
        return RecordFormat.wrap(format.with(
                CLASSES, names.stream().map(name -> name.replace(",", "\\,")).collect(Collectors.joining(","))));
    }

    /** Counts the records, good or bad, without parsing them, and stops at {@code most}. */
    public long count(long most) throws IOException {
        long count = 0;
        for (int file = 0; file < files.count() && count < most; file++) {
            try (Records records = RecordFile.of(files.stored(file), format).open(0, 0)) {
                while (count < most && records.next()) {
                    count++;
                }
            }
        }
        return count;
    }

    @Override
    public List<byte[]> share(int worker, int workers, int epoch) {
        int stripes = reading.evenly()
                ? workers
                : Math.min(workers, (STRIPES_PER_WORKER * workers + files.count() - 1) / files.count());
        return LongStream.iterate(worker, i -> i < (long) files.count() * stripes, i -> i + workers)
                .mapToObj(i -> new StripePosition(
                                (int) (i / stripes), stripes, (int) (i % stripes), 0, 0, 0, reading.byRanges())
                        .encode())
                .toList();
    }

    @Override
    public Reader<SparseExample> open(byte[] position, MetricRecorder metrics) throws IOException {
        return new StripeReader(files, this::fileAt, StripePosition.decode(position), format, reading, metrics);
    }

    /** Reads every example in order, in this thread, and returns how many bad lines it skipped. */
    public long forEach(Consumer<SparseExample> action) throws IOException {
        return read(action).count(BAD_LINES);
    }

    /** Reads every record, so that a bad one fails now, and then does what {@link #reviewColumns} and {@link #reviewLabels} do. */
    public void verify(Consumer<String> warnings) throws IOException {
        reviewColumns(warnings);
        reviewLabels(read(example -> {}), warnings);
    }

    private Metrics read(Consumer<SparseExample> action) throws IOException {
        Metrics[] total = {Metrics.NONE};
        MetricRecorder metrics = (name, sum, count) ->
                total[0] = name.equals(FRACTION_READ) ? total[0] : total[0].plus(name, sum, count);
        for (byte[] position : share(0, 1, 0)) {
            try (Reader<SparseExample> reader = open(position, metrics)) {
                for (SparseExample example = reader.next(); example != null; example = reader.next()) {
                    action.accept(example);
                }
            }
        }
        return total[0];
    }

    /**
     * Parses all records and processes them in batches on every core, and returns how many bad lines it skipped.
     *
     * @param results gets them in the order of the files, in this thread
     */
    public <R> long mapBatches(Function<List<SparseExample>, R> work, Consumer<R> results) throws IOException {
        if (reading.oneIn() > 0 || reading.heldOut() || reading.negativeRate() < 1) {
            throw new BadInputException(
                    "Only whole files can be read in batches, and not examples that are held out or sampled.");
        }
        return new ParallelScan<>(format, reading.skipsBadLines(), work, results).run(files, this::fileAt);
    }

    @Override
    public Codec<SparseExample> codec() {
        return SparseExample.CODEC;
    }

    @Override
    public String fingerprint() {
        return content
                + (format.spec().equals(RecordFormat.libSvm().spec()) ? "" : ", read as " + format)
                + reading.describe();
    }
}
