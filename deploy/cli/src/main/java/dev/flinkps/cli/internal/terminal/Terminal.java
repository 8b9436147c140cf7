package dev.flinkps.cli.internal.terminal;

import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** A command's two streams: results go to standard output, and everything else to standard error. */
@Command
public final class Terminal {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.CommandSpec command = CommandLine.Model.CommandSpec.create();

    private final Set<String> warned = new HashSet<>();

    /** Users' text with its control characters spelled out, so that it stays in its column and cannot steer a terminal. */
    public static String printable(String text) {
        return text.chars().noneMatch(Character::isISOControl)
                ? text
                : CONTROL.matcher(text).replaceAll(found -> switch (found.group()) {
                    case "\t" -> "\\\\t";
                    case "\n" -> "\\\\n";
                    case "\r" -> "\\\\r";
                    default ->
                        String.format(
                                Locale.ROOT, "\\\\x%02x", (int) found.group().charAt(0));
                });
    }

    /** A line of progress, in which a library may have named settings. */
    public void say(String line) {
        err().println(printable(Flags.addTo(line)));
    }

    /** Prints each warning once. */
    public void warn(String warning) {
        if (warned.add(warning)) {
            err().println("Warning: " + printable(Flags.addTo(warning)));
        }
    }

    /** The options that the user has typed. */
    public CommandLine.ParseResult given() {
        return command.commandLine().getParseResult();
    }

    public PrintWriter out() {
        return command.commandLine().getOut();
    }

    public PrintWriter err() {
        return command.commandLine().getErr();
    }
}
