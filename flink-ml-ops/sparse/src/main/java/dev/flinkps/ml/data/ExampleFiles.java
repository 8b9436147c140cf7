package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.data.Dataset;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.ml.internal.text.Numbers;
import java.io.IOException;
import java.io.Reader;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Examples in text files, plain or gzip, one on each line.
 *
 * <p>Workers take turns by line, not by byte range, so that line ends, blanks and compression cannot change which worker
 * learns what. With many files, fewer workers share each.
 */
public final class ExampleFiles implements Dataset<SparseExample> {
    private static final long serialVersionUID = 1L;

    /** The metric that counts the lines which {@link #skippingBadLines} left out. */
    public static final String BAD_LINES = "bad_lines";

    private static final int STRIPES_PER_WORKER = 4;

    private final InputFiles files;
    private final String fingerprint;
    private final RecordFormat format;
    private final boolean skipBadLines;
    private final boolean heldOut;

    private ExampleFiles(
            InputFiles files, String fingerprint, RecordFormat format, boolean skipBadLines, boolean heldOut) {
        this.heldOut = heldOut;
        this.fingerprint = fingerprint;
        this.files = files;
        this.format = format;
        this.skipBadLines = skipBadLines;
    }

    /**
     * The examples in a file, or in all files below a folder, in the order of their names. Names that start with a dot
     * or an underscore are left out.
     *
     * @throws BadInputException if the path is missing or holds no example
     */
    public static ExampleFiles at(String path, RecordFormat format) throws IOException {
        InputFiles files = InputFiles.list(path);
        return new ExampleFiles(
                files,
                files.fingerprint()
                        + (format.settings().equals(RecordFormat.libSvm().settings())
                                ? ""
                                : ", read as " + format.settings()),
                format,
                false,
                false);
    }

    /** The format with the label's name, or the columns, as the first file shows them. Score with this one. */
    public RecordFormat resolvedFormat() throws IOException {
        return FileLayout.of(files.name(0), format, offset -> files.open(0, offset))
                .resolved();
    }

    /** Counts and skips bad lines. By default the first one fails the job, with its file and line. */
    public ExampleFiles skippingBadLines() {
        return new ExampleFiles(files, fingerprint, format, true, heldOut);
    }

    /** The same examples, {@link SparseExample#asHeldOut held out} for validation. */
    public ExampleFiles asHeldOut() {
        return new ExampleFiles(files, fingerprint, format, skipBadLines, true);
    }

    /** Reads all labels, and returns the format with them as its classes: numbers in their order, and then words in theirs. */
    public RecordFormat formatWithClasses() throws IOException {
        TreeSet<String> names = new TreeSet<>(
                Comparator.<String>comparingDouble(Numbers::plain).thenComparing(String.CASE_INSENSITIVE_ORDER));
        RecordFormat listening = format.withLabels(Labels.NUMBER);
        listening.labelListener = name -> {
            if (names.add(name) && names.size() > ClassNames.MAX_CLASSES) {
                throw new BadInputException(files.name(0) + " has more than " + ClassNames.MAX_CLASSES
                        + " different labels, which is the limit for classes.");
            }
        };
        new ExampleFiles(files, fingerprint, listening, skipBadLines, false).forEach(example -> {});
        if (names.size() < 2) {
            throw new BadInputException(
                    files.name(0) + " has fewer than two different labels. Name all classes with --classes.");
        }
        return format.with(
                "classes", names.stream().map(name -> name.replace(",", "\\,")).collect(Collectors.joining(",")));
    }

    /** Counts the records, good or bad, without parsing them, and stops at {@code most}. */
    public long count(long most) throws IOException {
        long count = 0;
        for (int file = 0; file < files.count() && count < most; file++) {
            int current = file;
            try (RecordScanner records =
                    new RecordScanner(files.name(file), format, offset -> files.open(current, offset), 0, 0)) {
                while (count < most && records.next()) {
                    count++;
                }
            }
        }
        return count;
    }

    @Override
    public List<byte[]> share(int worker, int workers, int epoch) {
        int stripes = Math.min(workers, (STRIPES_PER_WORKER * workers + files.count() - 1) / files.count());
        return LongStream.iterate(worker, i -> i < (long) files.count() * stripes, i -> i + workers)
                .mapToObj(i -> new StripePosition((int) (i / stripes), stripes, (int) (i % stripes), 0, 0).encode())
                .toList();
    }

    @Override
    public Reader<SparseExample> open(byte[] position, MetricRecorder metrics) throws IOException {
        return new StripeReader(files, StripePosition.decode(position), format, skipBadLines, heldOut, metrics);
    }

    /** Reads every example in order, in this thread, and returns how many bad lines it skipped. */
    public long forEach(Consumer<SparseExample> action) throws IOException {
        LongAdder badLines = new LongAdder();
        for (byte[] position : share(0, 1, 0)) {
            try (Reader<SparseExample> reader =
                    open(position, (name, sum, count) -> badLines.add(name.equals(BAD_LINES) ? count : 0))) {
                for (SparseExample example = reader.next(); example != null; example = reader.next()) {
                    action.accept(example);
                }
            }
        }
        return badLines.sum();
    }

    @Override
    public Codec<SparseExample> codec() {
        return SparseExample.CODEC;
    }

    @Override
    public String fingerprint() {
        return fingerprint;
    }
}
