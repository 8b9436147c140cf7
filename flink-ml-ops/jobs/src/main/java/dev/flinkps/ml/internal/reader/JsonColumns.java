package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.parser.ExpectedColumns;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.parser.RowReader;
import dev.flinkps.ml.internal.parser.TableParser;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/** JSON lines have no header, so their first records must show that a file has the columns which a schema expects. */
final class JsonColumns {
    private static final int MOST_LINES = 20_000;

    private JsonColumns() {}

    /** It stops as soon as it has met them all, which is usually in the first line. */
    static void require(RecordFile.Stored file, Format format, TextRecords.Opener opener) throws IOException {
        ExpectedColumns expected = new ExpectedColumns(Roles.of(format));
        RowReader reader = RowReader.ofTypedValues(format);
        // A stream scores the records that have no label.
        boolean needsLabel = format.labels() != format.labels().orNone();
        Predicate<List<String>> areEnough =
                found -> expected.areAllAmong(found) && !(needsLabel && reader.lacksLabel(found));
        List<String> names = List.of();
        if (areEnough.test(names)) {
            return;
        }
        RecordParser parser = TableParser.json(format, file.partitions());
        int records = 0;
        try (TextFile text = opener.open(0)) {
            LineScanner lines = new LineScanner(text, 0, 0);
            for (int line = 0; line < MOST_LINES && lines.nextWithContent(); line++) {
                try {
                    lines.checkLength();
                    TableRow row = parser.cells(lines.buffer(), lines.start(), lines.end());
                    records++;
                    if (row != null && row.names().size() != names.size()) {
                        names = List.copyOf(row.names());
                        if (areEnough.test(names)) {
                            return;
                        }
                    }
                } catch (BadLine e) {
                    // It fails again, with its line number, when it is read.
                }
            }
        }
        try {
            if (needsLabel && records > 0) {
                reader.requireLabel(names);
            }
            expected.requireInRecords(names, records);
        } catch (BadInputException e) {
            throw new BadInputException(file.name() + ": " + e.getMessage(), e);
        }
    }
}
