package dev.flinkps.ml.spec;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spans of time that a reader must understand without Flink. */
final class Spans {
    private static final Pattern SPAN = Pattern.compile("([0-9]{1,9}) ?([a-z]+)");

    /** The longest first, each with its spellings. */
    private static final List<Map.Entry<Duration, String>> UNITS = List.of(
            Map.entry(Duration.ofDays(1), "d|days?"),
            Map.entry(Duration.ofHours(1), "h|hours?"),
            Map.entry(Duration.ofMinutes(1), "m|min|minutes?"),
            Map.entry(Duration.ofSeconds(1), "s|secs?|seconds?"),
            Map.entry(Duration.ofMillis(1), "ms|millis?|milliseconds?"));

    static final ValueType<Duration> TYPE = ValueType.parsed(
                    "TIME", ValueType.Form.TEXT, "a time such as 30s, 1h or 7d", Spans::parse)
            .printedBy(Spans::print)
            .where(span -> !span.isZero() && span.toDays() <= 36_500, "above 0 and at most 36500d");

    private Spans() {}

    private static Duration parse(String text) {
        Matcher parts = SPAN.matcher(text.strip().toLowerCase(Locale.ROOT));
        return UNITS.stream()
                .filter(unit -> parts.matches() && parts.group(2).matches(unit.getValue()))
                .map(unit -> unit.getKey().multipliedBy(Long.parseLong(parts.group(1))))
                .findAny()
                .orElseThrow(IllegalArgumentException::new);
    }

    private static String print(Duration span) {
        Map.Entry<Duration, String> unit = UNITS.stream()
                .filter(each -> span.toMillis() % each.getKey().toMillis() == 0)
                .findFirst()
                .orElseThrow();
        return span.dividedBy(unit.getKey())
                + unit.getValue().substring(0, unit.getValue().indexOf('|'));
    }
}
