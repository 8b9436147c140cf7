package dev.flinkps.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.worker.Consistency;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.TimeUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code flink-ps} command. */
@Command(
        name = "flink-ps",
        description = "A parameter server for Apache Flink. Start with: flink-ps demo",
        scope = CommandLine.ScopeType.INHERIT,
        sortOptions = false,
        sortSynopsis = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        footer = "%nExits with 0 on success, 2 on bad usage or input, and 1 on any other failure.")
public final class Main {
    static final int BAD_INPUT = 2;

    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            GenerateCommand.class,
            TrainCommand.class,
            PredictCommand.class,
            RecommendCommand.class,
            InspectCommand.class,
            EmbedCommand.class,
            SimulateCommand.class,
            ReplayCommand.class,
            BenchCommand.class,
            ClusterCommand.class,
            RunCommand.class,
            StopCommand.class,
            ServeCommand.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    Main() {}

    public static void main(String[] args) {
        // Not System.out, which would hide a full disk or a closed pipe.
        PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8);
        System.exit(run(out, new PrintWriter(System.err, true, UTF_8), args));
    }

    /** Runs a command, and returns its exit code. */
    public static int run(PrintWriter out, PrintWriter err, String... args) {
        CommandLine commands = parserFor(args)
                .setExecutionStrategy(parsed -> {
                    try {
                        FlinkSettings.loadFileSystems();
                        return new CommandLine.RunLast().execute(parsed);
                    } catch (BadInputException | OutOfMemoryError e) {
                        return Failures.report(e, err);
                    }
                })
                .setOut(out)
                .setErr(err)
                .setParameterExceptionHandler((failure, unused) -> badUsage(failure, err))
                .setExecutionExceptionHandler((failure, command, parsed) -> Failures.report(failure, err));
        if (args.length == 0) {
            commands.usage(err);
            return BAD_INPUT;
        }
        int code = commands.execute(args);
        return out.checkError() && code == 0 ? 1 : code;
    }

    /** Knows only the command that the arguments name, if they name one: reading the options of all slows every start. */
    static CommandLine parserFor(String... args) {
        CommandLine parser = new CommandLine(new Main());
        String version = Main.class.getPackage().getImplementationVersion();
        parser.getCommandSpec().version("flink-ps " + Objects.requireNonNullElse(version, "of an unknown version"));
        Optional<Class<?>> named = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command.getAnnotation(Command.class).name().equals(args[0]))
                .findAny();
        if (named.isPresent()) {
            parser.addSubcommand(named.get());
        } else {
            COMMANDS.forEach(parser::addSubcommand);
            parser.addSubcommand(OptionalDeep.command());
        }
        // What follows the jar is the job's own.
        Optional.ofNullable(parser.getSubcommands().get("run")).ifPresent(run -> run.setStopAtPositional(true));
        return withConventions(parser);
    }

    static CommandLine withConventions(CommandLine parser) {
        return parser.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Consistency.class, parser(Consistency::parse))
                .registerConverter(ClusterAddress.class, parser(ClusterAddress::parse))
                .registerConverter(MemorySize.class, parser(MemorySize::parse))
                .registerConverter(Duration.class, parser(TimeUtils::parseDuration));
    }

    private static <T> CommandLine.ITypeConverter<T> parser(Function<String, T> parse) {
        return text -> {
            try {
                return parse.apply(text);
            } catch (IllegalArgumentException e) {
                throw new CommandLine.TypeConversionException(e.getMessage());
            }
        };
    }

    private static int badUsage(CommandLine.ParameterException failure, PrintWriter err) {
        String.valueOf(failure.getMessage()).lines().map(Terminal::printable).forEach(err::println);
        CommandLine.UnmatchedArgumentException.printSuggestions(failure, err);
        err.println("See: " + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help");
        return BAD_INPUT;
    }
}
