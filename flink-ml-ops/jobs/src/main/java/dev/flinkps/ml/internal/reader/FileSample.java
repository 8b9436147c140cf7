package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Takes the first rows of some files, spread evenly over all, since the files of a folder often differ by day or by country. */
public final class FileSample {
    private static final int MOST_FILES = 32;

    private FileSample() {}

    public static List<RecordFile.Stored> chosenFrom(InputFiles files) {
        int count = Math.min(MOST_FILES, files.count());
        return IntStream.range(0, count)
                .mapToObj(i -> files.stored((int) ((long) i * (files.count() - 1) / Math.max(1, count - 1))))
                .toList();
    }

    /** A file that cannot be read at all goes to {@code onFailure}. A bad line is left out: it fails when its turn comes. */
    public static TableSample of(List<RecordFile.Stored> files, Format format, Consumer<BadInputException> onFailure)
            throws IOException {
        TableSample sample = new TableSample();
        for (int i = 0; i < files.size(); i++) {
            try {
                add(RecordFile.of(files.get(i), format), sample, (i + 1.0) / files.size());
            } catch (BadInputException e) {
                onFailure.accept(e);
            }
            sample.endFile();
        }
        return sample;
    }

    static void add(RecordFile file, TableSample sample, double share) throws IOException {
        if (file instanceof TextRecords.File text) {
            text.parser().quoteSeparator().ifPresent(separator -> sample.setSeparator((char) separator));
        }
        try (Records records = file.open(0, 0)) {
            for (int tried = 0;
                    tried < 4 * TableSample.MOST_ROWS && !sample.hasReached(share) && records.next();
                    tried++) {
                try {
                    TableRow row = records.cells();
                    if (row != null) {
                        sample.add(row);
                    }
                } catch (BadLine e) {
                    // It fails again, with its line number, when it is read.
                }
            }
        }
    }
}
