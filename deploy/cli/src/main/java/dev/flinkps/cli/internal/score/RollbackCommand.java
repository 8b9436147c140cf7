package dev.flinkps.cli.internal.score;

import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.publish.VersionInfo;
import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rollback",
        description =
                "Make all readers of a directory serve an earlier version, and hold later ones back. Or accept a change.")
final class RollbackCommand extends ReportingCommand {
    @Parameters(paramLabel = "DIR", description = "A directory that train published to. The job may be running.")
    private String directory = "";

    @Option(
            names = "--to",
            paramLabel = "N",
            description = "The version whose rows are published again, under a new number. inspect lists them.")
    private @Nullable Long to;

    @Option(
            names = "--release",
            description = "End the hold, so that the next version that passes its gate reaches readers.")
    private boolean release;

    @Option(
            names = "--accept",
            description =
                    "The change in the labels for which versions are held back is real. Serve the newest, and take its labels as usual from now on.")
    private boolean accept;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Require.that(
                Stream.of(to != null, release, accept).filter(given -> given).count() == 1,
                "Give either --to N or --release or --accept.");
        if (accept) {
            VersionInfo fresh = Models.acceptChange(directory);
            terminal.err()
                    .println("Readers switch to the rows of version " + fresh.rollbackOf() + ", as version "
                            + fresh.number() + ". The job takes the labels from now on as the usual ones.");
            report.put("version", fresh.number()).put("accepted", fresh.rollbackOf());
        } else if (to == null) {
            boolean held = Models.release(directory);
            terminal.err()
                    .println(
                            held
                                    ? "Readers keep their version until the next one passes. That has all that its job has learned."
                                    : "No rollback holds " + Terminal.printable(directory) + ".");
            report.put("released", held);
        } else {
            VersionInfo fresh = Models.rollBack(directory, to);
            terminal.err()
                    .println("Readers switch to the rows of version " + to + ", as version " + fresh.number()
                            + ". Later versions are held back until: flink-ps rollback " + Terminal.printable(directory)
                            + " --release");
            report.put("version", fresh.number()).put("rollback_of", fresh.rollbackOf());
        }
        report.print(terminal.out());
        return 0;
    }
}
