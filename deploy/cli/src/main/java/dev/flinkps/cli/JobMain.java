package dev.flinkps.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.cli.internal.dispatch.Commands;
import dev.flinkps.cli.internal.flink.JobJar;
import dev.flinkps.cli.internal.terminal.Failures;
import java.io.PrintWriter;
import picocli.CommandLine;

/** The job jar's entry point for {@code flink run}, which takes the commands and options of {@code flink-ps}. */
public final class JobMain {
    private JobMain() {}

    /** It never exits the JVM, which in application mode is the JobManager's. */
    public static void main(String[] args) {
        JobJar.markRunByFlink();
        CommandLine commands = Commands.parserFor(args).setOut(new PrintWriter(System.out, true, UTF_8));
        try {
            new CommandLine.RunLast().execute(commands.parseArgs(args));
        } catch (CommandLine.ExecutionException e) {
            // Failures go to Flink, which also uses one of its own to stop a program that it only inspects.
            throw Failures.badInputIn(e).map(RuntimeException.class::cast).orElse(e);
        }
    }
}
