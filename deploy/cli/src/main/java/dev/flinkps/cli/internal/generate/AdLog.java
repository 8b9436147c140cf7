package dev.flinkps.cli.internal.generate;

import static dev.flinkps.cli.internal.generate.Impressions.COUNTS;
import static dev.flinkps.cli.internal.generate.Impressions.EMPTY;
import static dev.flinkps.cli.internal.generate.Impressions.IDS;

import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** {@link Impressions} as text. One seed gives the same impressions in each format. */
final class AdLog implements GeneratedLog {
    private static final List<String> NAMES = IntStream.range(0, COUNTS + IDS)
            .mapToObj(column -> column < COUNTS ? "i" + (column + 1) : "c" + (column - COUNTS + 1))
            .toList();

    private final LogFormat format;
    private final Impressions impressions;
    private final StringBuilder line = new StringBuilder();

    AdLog(LogFormat format, double signal) {
        this.format = format;
        impressions = new Impressions(signal);
    }

    @Override
    public Optional<String> header() {
        return headerAfter("label");
    }

    /** For a log that has other columns before the features. */
    Optional<String> headerAfter(String first) {
        return format == LogFormat.CSV ? Optional.of(first + "," + String.join(",", NAMES)) : Optional.empty();
    }

    @Override
    public String line(SplittableRandom random) {
        boolean clicked = draw(random);
        if (format == LogFormat.VW) {
            line.setLength(0);
            appendFeatures(clicked);
            return line.toString();
        }
        return drawnAfter((format == LogFormat.JSON ? "\"label\":" : "") + (clicked ? '1' : '0'));
    }

    /** Draws the next impression, and says whether it is clicked. */
    boolean draw(SplittableRandom random) {
        return impressions.draw(random);
    }

    /** The features of the impression that was drawn last, after some other cells or fields. */
    String drawnAfter(String first) {
        boolean json = format == LogFormat.JSON;
        line.setLength(0);
        line.append(json ? "{" : "").append(first);
        for (int column = 0; column < COUNTS + IDS; column++) {
            long cell = impressions.cells[column];
            if (!json) {
                line.append(format == LogFormat.CSV ? ',' : '\t');
            } else if (cell != EMPTY) {
                line.append(",\"").append(NAMES.get(column)).append("\":");
            }
            if (cell != EMPTY && column < COUNTS) {
                line.append(cell);
            } else if (cell != EMPTY) {
                line.append(json ? "\"" : "");
                appendId(cell);
                line.append(json ? "\"" : "");
            }
        }
        return line.append(json ? "}" : "").toString();
    }

    private void appendFeatures(boolean clicked) {
        line.append(clicked ? "1 |" : "-1 |");
        for (int column = 0; column < COUNTS + IDS; column++) {
            long cell = impressions.cells[column];
            if (cell == EMPTY) {
                continue;
            }
            line.append(' ').append(NAMES.get(column));
            if (column >= COUNTS) {
                line.append('=');
                appendId(cell);
            } else if (cell > 2) {
                // Another sign than for small counts, since the category of 3 is 1.
                double log = StrictMath.log((double) cell);
                line.append('~').append((int) (log * log));
            } else {
                line.append('=').append(cell);
            }
        }
    }

    private void appendId(long id) {
        line.append(HexFormat.of().toHexDigits((int) id));
    }
}
