package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a date or a time as its hour of the week, from Monday on. A date alone is at midnight. A time with a zone is taken
 * in UTC, so that one instant has one value however it is spelled.
 */
public final class Times {
    public static final char DAY_FIRST = 'd';
    public static final char MONTH_FIRST = 'm';

    static final int NO_TIME = -1;

    /** The weekday of a time without a date. */
    static final int NO_DAY = 7;

    private static final int LONGEST = 64;
    private static final long DAY_SECONDS = 86_400;
    private static final long EXCEL_DAYS_BEFORE_1970 = 25_569;

    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");

    private static final String MONTH = "(?<m>" + String.join("|", MONTHS) + ")[a-z]*\\.?";
    private static final String DAY = "(?<d>[0-9]{1,2})(?:st|nd|rd|th|\\.)?";
    private static final String YEAR = "(?<y>[0-9]{4}|[0-9]{2})(?![0-9])";

    private static final Pattern EITHER_ORDER = Pattern.compile("(?<a>[0-9]{1,2})[-/](?<b>[0-9]{1,2})[-/]" + YEAR);

    private static final List<Pattern> DATES = List.of(
            Pattern.compile("(?<y>[0-9]{4})[-/.](?<m>[0-9]{1,2})[-/.](?<d>[0-9]{1,2})"),
            Pattern.compile("(?<y>(?:19|20)[0-9]{2})(?<m>[0-9]{2})(?<d>[0-9]{2})"),
            // A version such as 1.2.10 is no date.
            Pattern.compile(
                    "(?=[0-9]{2}\\.[0-9]{2}\\.|[0-9. ]*[0-9]{4})(?<d>[0-9]{1,2})\\. ?(?<m>[0-9]{1,2})\\. ?" + YEAR),
            Pattern.compile(DAY + "[-/ ]?" + MONTH + "[-/, ]*" + YEAR),
            Pattern.compile(MONTH + "[- ]+" + DAY + "[-, ]+" + YEAR));

    private static final Pattern WEEKDAY = Pattern.compile("^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* +");
    private static final String ZONE =
            " ?(?:z|utc|gmt)?(?: ?(?<zone>[+-][0-9]{2}(?::?[0-9]{2})?))?(?: utc|\\[[^\\]]*\\])?";
    private static final Pattern CLOCK = Pattern.compile(
            "(?<h>[0-9]{1,2}):(?<min>[0-9]{2})(?::[0-5][0-9](?:[.,][0-9]+)?)?(?: ?(?<half>[ap])\\.?m\\.?)?" + ZONE);
    private static final Pattern CLOCK_AFTER_DATE = Pattern.compile(
            "(?:[t:_]|,? +(?:at )?)?(?<h>[0-9]{1,2})(?::?(?<min>[0-9]{2})(?::?[0-5][0-9](?:[.,][0-9]+)?)?)?(?: ?(?<half>[ap])\\.?m\\.?)?"
                    + ZONE);

    private Times() {}

    /** The order of day and month that this cell proves, or 0. */
    static char orderOf(String cell) {
        Matcher date = EITHER_ORDER.matcher(cell);
        if (!date.lookingAt()) {
            return 0;
        }
        return number(date, "a") > 12 ? DAY_FIRST : number(date, "b") > 12 ? MONTH_FIRST : 0;
    }

    /** The usual spelling, such as 2024-01-05 13:45:00, straight from bytes. {@link #NO_TIME} for any other. */
    static int ofIso(byte[] text, int from, int to) {
        String shape = "0000-00-00 00:00:00";
        int length = to - from > shape.length() && text[to - 1] == 'Z' ? to - from - 1 : to - from;
        if (length != "0000-00-00".length() && length < shape.length()) {
            return NO_TIME;
        }
        for (int i = 0; i < length; i++) {
            char wanted = i < shape.length() ? shape.charAt(i) : i == shape.length() ? '.' : '0';
            byte next = text[from + i];
            if (wanted == '0' ? (char) (next - '0') > 9 : next != wanted && !(wanted == ' ' && next == 'T')) {
                return NO_TIME;
            }
        }
        try {
            LocalDate date =
                    LocalDate.of(100 * two(text, from) + two(text, from + 2), two(text, from + 5), two(text, from + 8));
            int hour = length < shape.length() ? 0 : two(text, from + 11);
            return hour < 24 ? (date.getDayOfWeek().getValue() - 1) * 24 + hour : NO_TIME;
        } catch (DateTimeException e) {
            return NO_TIME;
        }
    }

    private static int two(byte[] text, int at) {
        return 10 * (text[at] - '0') + (text[at + 1] - '0');
    }

    /** Also reads a number: seconds since 1970, or thousandths, millionths or billionths of them, or a spreadsheet's days. */
    static int ofTextOrNumber(String cell, char order) throws BadLine {
        int time = ofText(cell, order);
        double number = Numbers.plain(cell);
        if (time != NO_TIME || !(Math.abs(number) < 1e19)) {
            return time;
        }
        if (number > 10_000 && number < 100_000) {
            return ofSeconds(Math.round((number - EXCEL_DAYS_BEFORE_1970) * DAY_SECONDS));
        }
        return Math.abs(number) < 1e8 && number != 0 ? NO_TIME : ofSeconds((long) Math.floor(asSeconds(number)));
    }

    /** Times from 1973 to 5138 differ so much between the units that their size tells which it is. */
    static double asSeconds(double number) {
        double seconds = number;
        while (Math.abs(seconds) >= 1e11) {
            seconds /= 1000;
        }
        return seconds;
    }

    /** {@link #NO_TIME} for a cell that is neither a date nor a time. */
    static int ofText(String cell, char order) throws BadLine {
        if (cell.length() > LONGEST) {
            return NO_TIME;
        }
        String text = WEEKDAY.matcher(cell.toLowerCase(Locale.ROOT).replaceAll("\\h", " "))
                .replaceFirst("");
        try {
            Matcher clock = CLOCK.matcher(text);
            if (clock.matches()) {
                return NO_DAY * 24 + ofSeconds(secondsOf(clock)) % 24;
            }
            for (Pattern spelling : DATES) {
                Matcher date = spelling.matcher(text);
                if (date.lookingAt()) {
                    int month =
                            MONTHS.contains(date.group("m")) ? MONTHS.indexOf(date.group("m")) + 1 : number(date, "m");
                    return of(date, month, number(date, "d"), text);
                }
            }
            return ofEitherOrder(cell, text, order);
        } catch (DateTimeException e) {
            return NO_TIME;
        }
    }

    private static int ofEitherOrder(String cell, String text, char order) throws BadLine {
        Matcher date = EITHER_ORDER.matcher(text);
        if (!date.lookingAt()) {
            return NO_TIME;
        }
        int first = number(date, "a");
        int second = number(date, "b");
        char used = order == 0 ? orderOf(text) : order;
        int time = used == DAY_FIRST ? of(date, second, first, text) : of(date, first, second, text);
        if (used == 0 && first != second && time != NO_TIME) {
            throw new BadLine(
                    BadLine.quoted(cell)
                            + " may have its day or its month first; say which with the setting `date-order=dmy` or the setting `date-order=mdy`");
        }
        return time;
    }

    private static int of(Matcher date, int month, int day, String text) {
        int year = number(date, "y");
        long midnight = LocalDate.of(year < 69 ? 2000 + year : year < 100 ? 1900 + year : year, month, day)
                        .toEpochDay()
                * DAY_SECONDS;
        if (date.end() == text.length()) {
            return ofSeconds(midnight);
        }
        Matcher clock = CLOCK_AFTER_DATE.matcher(text).region(date.end(), text.length());
        return clock.matches() ? ofSeconds(midnight + secondsOf(clock)) : NO_TIME;
    }

    private static long secondsOf(Matcher clock) {
        String half = clock.group("half");
        String zone = clock.group("zone");
        int hour = half == null ? number(clock, "h") : number(clock, "h") % 12 + (half.equals("p") ? 12 : 0);
        return (long) LocalTime.of(hour, number(clock, "min")).toSecondOfDay()
                - (zone == null ? 0 : ZoneOffset.of(zone).getTotalSeconds());
    }

    private static int number(Matcher match, String group) {
        return match.group(group) == null ? 0 : Integer.parseInt(match.group(group));
    }

    private static int ofSeconds(long since1970) {
        // 1970 began on a Thursday.
        return Math.floorMod(Math.floorDiv(since1970, 3600) + 3 * 24, 7 * 24);
    }
}
