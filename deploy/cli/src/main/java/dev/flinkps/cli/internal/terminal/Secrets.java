package dev.flinkps.cli.internal.terminal;

import dev.flinkps.ml.internal.given.Require;
import java.util.regex.Pattern;

/** Keeps the passwords among a command's arguments out of its messages, and out of the files in which a run stores its options. */
public final class Secrets {
    /** A password may hold any character, so it reaches to the last at sign. */
    private static final Pattern IN_LOCATION =
            Pattern.compile("(?s)(^|=)([a-zA-Z][\\w+.-]+://)[^/:@]*:(?![0-9]+[/,]).*@");

    private static final Pattern IN_SETTING =
            Pattern.compile("(?i)((?:password|secret|token|jaas\\.config|user\\.info)[\\w.-]*[=:]).+");

    private Secrets() {}

    /** Refuses a location with a password, which would otherwise be shown and stored wherever the location is. */
    public static void requireNoneIn(String... arguments) {
        for (String argument : arguments) {
            String shown = IN_LOCATION.matcher(argument).replaceFirst("$1$2***@");
            Require.that(
                    shown.equals(argument),
                    shown
                            + " has a password in it. Give Kafka's with --kafka-property, and a file system's in Flink's settings.");
        }
    }

    /** A message that quotes arguments, without what follows the name of a secret setting. */
    public static String hiddenIn(String line) {
        return IN_SETTING.matcher(line).replaceFirst("$1***");
    }
}
