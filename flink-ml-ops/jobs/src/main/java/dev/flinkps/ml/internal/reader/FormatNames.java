package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.text.Cells;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells a format from a file's name, or else from its first line. */
public final class FormatNames {
    /** A header has names, where a line of LIBSVM or libffm has numbers and pairs. */
    private static final Pattern NO_NAME = Pattern.compile("[-+.0-9][-+.,0-9eE]*+(\\s.*)?|.*[0-9]:[-+.0-9].*");

    private static final int MOST_BYTES_ASKED = 4096;

    private FormatNames() {}

    /** Parquet and Avro show by their content, as Hive's files have no extension. */
    public static Optional<FormatKind> of(InputFiles files) throws IOException {
        if (files.count() == 0) {
            return Optional.empty();
        }
        Optional<FormatKind> named = files.binaryFormatOf(0).or(() -> byName(files.name(0)));
        return named.isPresent() ? named : byFirstLine(files);
    }

    private static Optional<FormatKind> byName(String file) {
        String name = file.toLowerCase(Locale.ROOT).replaceFirst("\\.(gz|bz2|xz|zstd?)$", "");
        return FormatKind.ofExtension(name.substring(name.lastIndexOf('.') + 1)).filter(unused -> name.contains("."));
    }

    private static Optional<FormatKind> byFirstLine(InputFiles files) throws IOException {
        try (TextFile text = files.open(0, 0)) {
            LineScanner lines = new LineScanner(text, 0, 0);
            if (!lines.nextWithContent() || lines.isTooLong()) {
                return Optional.empty();
            }
            String line = Cells.decode(
                    lines.buffer(), lines.start(), Math.min(lines.end(), lines.start() + MOST_BYTES_ASKED));
            return line.matches("(?s)\\{\\s*+\".*")
                    ? Optional.of(FormatKind.JSON)
                    : isHeader(line) ? Optional.of(FormatKind.CSV) : Optional.empty();
        } catch (BadInputException e) {
            // It fails again, or becomes a dead letter, when it is read.
            return Optional.empty();
        }
    }

    private static boolean isHeader(String line) {
        char separator = Cells.separatorOf(line, ' ');
        // Each line of Vowpal Wabbit has a bar, with blanks between its features.
        boolean mayBeVw = line.contains("|") && (separator != '|' || line.startsWith("|") || line.contains(" "));
        return separator != ' '
                && !mayBeVw
                && Pattern.compile(Pattern.quote(String.valueOf(separator)))
                        .splitAsStream(line)
                        .noneMatch(cell -> NO_NAME.matcher(cell.strip()).matches());
    }
}
