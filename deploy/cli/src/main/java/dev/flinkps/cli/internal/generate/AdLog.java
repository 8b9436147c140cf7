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
        return format == LogFormat.CSV ? Optional.of("label," + String.join(",", NAMES)) : Optional.empty();
    }

    @Override
    public String line(SplittableRandom random) {
        boolean clicked = impressions.draw(random);
        line.setLength(0);
        if (format == LogFormat.VW) {
            appendFeatures(clicked);
        } else {
            appendCells(clicked, format == LogFormat.CSV ? ',' : '\t');
        }
        return line.toString();
    }

    private void appendCells(boolean clicked, char separator) {
        line.append(clicked ? '1' : '0');
        for (int column = 0; column < COUNTS + IDS; column++) {
            long cell = impressions.cells[column];
            line.append(separator);
            if (cell != EMPTY && column < COUNTS) {
                line.append(cell);
            } else if (cell != EMPTY) {
                appendId(cell);
            }
        }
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
