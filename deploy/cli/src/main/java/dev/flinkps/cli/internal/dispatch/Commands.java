package dev.flinkps.cli.internal.dispatch;

import dev.flinkps.cli.internal.flink.ClusterAddress;
import dev.flinkps.cli.internal.flink.FlinkSettings;
import dev.flinkps.cli.internal.terminal.Conventions;
import dev.flinkps.cli.internal.terminal.Failures;
import dev.flinkps.cli.internal.terminal.Secrets;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.data.BadInputException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code flink-ps} command, which finds and runs the others. */
@Command(
        name = "flink-ps",
        description = "A parameter server for Apache Flink. Start with: flink-ps demo",
        scope = CommandLine.ScopeType.INHERIT,
        sortOptions = false,
        sortSynopsis = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        footer = "%nExits with 0 on success, 2 on bad usage or input, and 1 on any other failure.")
public final class Commands {
    public static final String DEEP =
            "Train an image classifier with LSGD, EASGD, DataParallel, LARS or sequential SGD.";

    private static final String PACKAGE = "dev.flinkps.cli.internal.";

    /** By their classes' names, since not every jar has all of them, and since loading those that are not run slows each start. */
    private static final List<Map.Entry<String, String>> CLASSES = List.of(
            Map.entry("demo", "generate.DemoCommand"),
            Map.entry("generate", "generate.GenerateCommand"),
            Map.entry("train", "train.TrainCommand"),
            Map.entry("features", "train.FeaturesCommand"),
            Map.entry("predict", "score.PredictCommand"),
            Map.entry("recommend", "score.RecommendCommand"),
            Map.entry("evaluate", "score.EvaluateCommand"),
            Map.entry("explain", "score.ExplainCommand"),
            Map.entry("export", "export.ExportCommand"),
            Map.entry("inspect", "score.InspectCommand"),
            Map.entry("rollback", "score.RollbackCommand"),
            Map.entry("forget", "train.ForgetCommand"),
            Map.entry("embed", "train.EmbedCommand"),
            Map.entry("simulate", "replay.SimulateCommand"),
            Map.entry("replay", "replay.ReplayCommand"),
            Map.entry("bench", "bench.BenchCommand"),
            Map.entry("cluster", "cluster.ClusterCommand"),
            Map.entry("run", "cluster.RunCommand"),
            Map.entry("stop", "cluster.StopCommand"),
            Map.entry("serve", "serve.ServeCommand"),
            Map.entry("deep", "deep.DeepCommand"));

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            order = 2,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, order = 2, description = "Show the version.")
    boolean version;

    private Commands() {}

    /** Returns the exit code. */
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
            return Failures.BAD_INPUT;
        }
        try {
            Secrets.requireNoneIn(args);
        } catch (BadInputException e) {
            return Failures.report(e, err);
        }
        int code = commands.execute(args);
        return out.checkError() && code == 0 ? 1 : code;
    }

    /** Knows only the command that the arguments name, if they name one. */
    public static CommandLine parserFor(String... args) {
        CommandLine parser = new CommandLine(new Commands());
        String version = Commands.class.getPackage().getImplementationVersion();
        parser.getCommandSpec().version("flink-ps " + Objects.requireNonNullElse(version, "of an unknown version"));
        List<Map.Entry<String, String>> named = CLASSES.stream()
                .filter(command -> args.length > 0 && command.getKey().equals(args[0]))
                .toList();
        for (Map.Entry<String, String> command : named.isEmpty() ? CLASSES : named) {
            parser.addSubcommand(command.getKey(), load(command.getKey(), command.getValue()));
        }
        // What follows the jar is the job's own.
        Optional.ofNullable(parser.getSubcommands().get("run")).ifPresent(run -> run.setStopAtPositional(true));
        return Conventions.applyTo(parser)
                .registerConverter(ClusterAddress.class, Conventions.converter(ClusterAddress::parse));
    }

    private static CommandLine load(String name, String className) {
        try {
            return new CommandLine(Class.forName(PACKAGE + className));
        } catch (ClassNotFoundException e) {
            String tools = "This command needs flink-ps-tools.jar in the folder of the job jar.";
            return name.equals("deep")
                    ? standIn(
                            DEEP,
                            "This jar has no deep nets. Use flink-ps-deep-job.jar, which deploy/bin/flink-ps deep builds.")
                    : standIn(tools, tools);
        }
    }

    private static CommandLine standIn(String description, String refusal) {
        Runnable refuse = () -> {
            throw new BadInputException(refusal);
        };
        CommandLine.Model.CommandSpec command = CommandLine.Model.CommandSpec.wrapWithoutInspection(refuse);
        command.usageMessage().description(description);
        return new CommandLine(command).setUnmatchedArgumentsAllowed(true);
    }

    private static int badUsage(CommandLine.ParameterException failure, PrintWriter err) {
        String.valueOf(failure.getMessage())
                .lines()
                .map(Secrets::hiddenIn)
                .map(Terminal::printable)
                .forEach(err::println);
        CommandLine.UnmatchedArgumentException.printSuggestions(failure, err);
        err.println("See: " + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help");
        return Failures.BAD_INPUT;
    }
}
