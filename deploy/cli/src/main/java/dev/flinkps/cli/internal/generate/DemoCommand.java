package dev.flinkps.cli.internal.generate;

import dev.flinkps.cli.internal.dispatch.Commands;
import dev.flinkps.cli.internal.files.ScratchDirectory;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.ml.internal.given.Require;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description =
                "Generate a click log as CSV, train logistic regression on it with two workers and two servers, and show the loss falling. Leaves no files behind.")
final class DemoCommand extends ReportingCommand {
    private static final int ROWS = 200_000;
    /** Stronger than in real ads, so that a few seconds of training show a clear fall. */
    private static final double SIGNAL = 2;

    @Option(
            names = "--live",
            description =
                    "Learn from impressions and late clicks as they arrive, compute features from them, publish gated versions, and score with them over HTTP.")
    private boolean live;

    @Option(
            names = "--stop-after",
            paramLabel = "TIME",
            description = "With --live: stop after this long, or at Ctrl-C (default: 30s).")
    private @Nullable Duration time;

    @Override
    public Integer call() throws Exception {
        Require.that(live || time == null, "--stop-after is for --live.");
        try (ScratchDirectory scratch = new ScratchDirectory()) {
            if (live) {
                return new LiveDemo(scratch.path(), SIGNAL, terminal)
                        .run(time == null ? Duration.ofSeconds(30) : time, report.isJson());
            }
            Path train = scratch.path().resolve("clicks.csv");
            Path test = scratch.path().resolve("held-out.csv");
            terminal.err()
                    .printf(
                            Locale.ROOT,
                            "Generating a CSV log of %,d ads, with 13 counts and 26 ids each. Guessing one half scores a log loss of 0.6931.%n",
                            ROWS);
            GeneratedLog clicks = new AdLog(LogFormat.CSV, SIGNAL);
            clicks.write(train, ROWS, 1);
            clicks.write(test, ROWS / 10, 2);
            return Commands.run(
                    terminal.out(),
                    terminal.err(),
                    "train",
                    "--data=" + train,
                    "--test=" + test,
                    "--epochs=4",
                    "--output=" + scratch.path().resolve("model"),
                    "--json=" + report.isJson());
        }
    }
}
