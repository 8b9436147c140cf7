package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads when an event has happened. Unlike {@link Times}, it takes only spellings that name an instant beyond doubt. */
public final class Instants {
    private static final DateTimeFormatter EXTENDED = withZone(new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("['T'][ ]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME));
    private static final DateTimeFormatter BASIC = withZone(new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("uuuuMMdd'T'HHmmss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true));
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,19}(\\.[0-9]{0,20})?([eE]\\+?[0-9]{1,2})?");

    /** 20240105 and 20240105134500 are numbers too. As times since 1970, they would lie in that year or after 2500. */
    private static final Pattern DIGITS_OF_A_DATE =
            Pattern.compile("(19|20)[0-9]{2}[01][0-9][0-3][0-9]([0-9]{4}|[0-9]{6}|[0-9]{9})?");

    private static final BigDecimal MOST_SECONDS = BigDecimal.TEN.pow(11);

    private Instants() {}

    private static DateTimeFormatter withZone(DateTimeFormatterBuilder time) {
        return time.appendPattern("[ ]['UTC']['GMT']")
                .optionalStart()
                .parseLenient()
                .appendOffset("+HH", "Z")
                .optionalEnd()
                .appendPattern("[' UTC']['['VV']']")
                .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
                .toFormatter(Locale.ROOT)
                .withResolverStyle(java.time.format.ResolverStyle.STRICT);
    }

    /** Milliseconds since 1970, from ISO 8601 or from seconds, milliseconds, microseconds or nanoseconds. A time without a zone is in UTC. */
    public static long millisOf(String cell) throws BadLine {
        String text = cell.replace(',', '.');
        if (NUMBER.matcher(text).matches()) {
            return ofNumber(text);
        }
        try {
            return OffsetDateTime.parse(text, text.indexOf('-') == 4 ? EXTENDED : BASIC)
                    .toInstant()
                    .toEpochMilli();
        } catch (DateTimeException | ArithmeticException e) {
            throw refusal(cell, "is no time");
        }
    }

    private static long ofNumber(String text) throws BadLine {
        BigDecimal seconds = new BigDecimal(text);
        boolean ofSpreadsheet = seconds.precision() - seconds.scale() == 5 && seconds.scale() > 3;
        if (ofSpreadsheet || DIGITS_OF_A_DATE.matcher(text).matches()) {
            throw refusal(text, "may be a date or a number of seconds");
        }
        // Times from 1973 to 5138 differ so much between the units that their size tells which it is.
        for (int units = 1; seconds.compareTo(MOST_SECONDS) >= 0; units++) {
            if (units == 4) {
                throw refusal(text, "is no time");
            }
            seconds = seconds.movePointLeft(3);
        }
        return seconds.movePointRight(3).longValue();
    }

    private static BadLine refusal(String cell, String problem) {
        return new BadLine(BadLine.quoted(cell) + " " + problem
                + "; write it as 2026-03-01T12:00:00Z, or as seconds or milliseconds since 1970");
    }
}
