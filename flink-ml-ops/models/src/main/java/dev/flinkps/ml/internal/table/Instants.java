package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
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

    private static final String UTC_SHAPE = "0000-00-00T00:00:00.000000000";
    private static final long UNUSUAL = Long.MIN_VALUE;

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
        long usual = usualMillisOf(cell);
        return usual == UNUSUAL ? anyMillisOf(cell) : usual;
    }

    /** For the spellings of nearly all feeds: ten digits of seconds, thirteen of milliseconds, and ISO 8601 in UTC. */
    private static long usualMillisOf(String cell) {
        int length = cell.length();
        if (length == 10 || length == 13) {
            long number = cell.charAt(0) == '0' ? UNUSUAL : digits(cell, 0, length);
            return number == UNUSUAL || length == 13 ? number : 1000 * number;
        }
        return length >= 20 && length <= 30 && cell.charAt(length - 1) == 'Z' ? utcMillisOf(cell) : UNUSUAL;
    }

    /** For 2026-03-01T12:00:00Z, with up to nine digits of a fraction. */
    private static long utcMillisOf(String cell) {
        int zone = cell.length() - 1;
        for (int at = 0; at < zone; at++) {
            char wanted = UTC_SHAPE.charAt(at);
            char found = cell.charAt(at);
            if (wanted == '0' ? found < '0' || found > '9' : found != wanted) {
                return UNUSUAL;
            }
        }
        long millis = 0;
        for (int at = 20; at < 23; at++) {
            millis = 10 * millis + (at < zone ? cell.charAt(at) - '0' : 0);
        }
        try {
            LocalDateTime time = LocalDateTime.of(
                    (int) digits(cell, 0, 4),
                    (int) digits(cell, 5, 7),
                    (int) digits(cell, 8, 10),
                    (int) digits(cell, 11, 13),
                    (int) digits(cell, 14, 16),
                    (int) digits(cell, 17, 19));
            return 1000 * time.toEpochSecond(ZoneOffset.UTC) + millis;
        } catch (DateTimeException e) {
            return UNUSUAL;
        }
    }

    private static long digits(String text, int from, int to) {
        long number = 0;
        for (int at = from; at < to; at++) {
            int digit = text.charAt(at) - '0';
            if (digit < 0 || digit > 9) {
                return UNUSUAL;
            }
            number = 10 * number + digit;
        }
        return number;
    }

    static long anyMillisOf(String cell) throws BadLine {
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
