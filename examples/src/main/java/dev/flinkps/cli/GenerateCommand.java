package dev.flinkps.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "generate",
        description =
                "Write a seeded click log in LIBSVM form: 39 features a row, heavy-tailed keys, and labels from a hidden model. The model depends only on --features, so another --seed gives a test set.")
final class GenerateCommand implements Callable<Integer> {
    @Option(
            names = "--output",
            required = true,
            paramLabel = "FILE",
            description = "The file to write; gzip if it ends in .gz.")
    private Path output = Path.of("");

    @Option(names = "--rows", paramLabel = "N", description = "Examples to write (default: ${DEFAULT-VALUE}).")
    private long rows = 100_000;

    @Option(
            names = "--features",
            paramLabel = "N",
            description = "Keys are drawn from 1 to N (default: ${DEFAULT-VALUE}).")
    private long features = 100_000;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "The same seed gives the same bytes (default: ${DEFAULT-VALUE}).")
    private long seed = 1;

    @Option(names = "--overwrite", description = "Replace the file if it exists.")
    private boolean overwrite;

    @Mixin
    private Report report = new Report();

    @Mixin
    private Terminal terminal = new Terminal();

    @Override
    public Integer call() throws IOException {
        Require.between("--rows", rows, 1, 1_000_000_000_000L);
        Require.between("--features", features, ClickLog.FIELDS, 1_000_000_000_000L);
        Require.writableFile("--output", output);
        Require.that(overwrite || !Files.exists(output), output + " exists. Pass --overwrite to replace it.");

        new ClickLog(features).write(output, rows, seed);
        report.put("examples", rows).put("bytes", Files.size(output)).print(terminal.out());
        return 0;
    }
}
