package dev.flinkps.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description =
                "Generate a click log, train logistic regression on it with two workers and two servers, and show the loss falling. Leaves no files behind.")
final class DemoCommand implements Callable<Integer> {
    private static final int ROWS = 200_000;
    private static final int FEATURES = 20_000;

    @Option(names = "--json", description = "Print the results as one JSON object.")
    private boolean json;

    @Mixin
    private Terminal terminal = new Terminal();

    @Override
    public Integer call() throws IOException {
        try (ScratchDirectory scratch = new ScratchDirectory()) {
            Path train = scratch.path().resolve("clicks.svm");
            Path test = scratch.path().resolve("held-out.svm");
            terminal.err()
                    .printf(
                            Locale.ROOT,
                            "Generating %,d clicks over %,d features. Guessing one half scores a log loss of 0.6931.%n",
                            ROWS,
                            FEATURES);
            ClickLog clicks = new ClickLog(FEATURES);
            clicks.write(train, ROWS, 1);
            clicks.write(test, ROWS / 10, 2);
            return Main.run(
                    terminal.out(),
                    terminal.err(),
                    "train",
                    "--data=" + train,
                    "--test=" + test,
                    "--output=" + scratch.path().resolve("model"),
                    "--epochs=4",
                    "--json=" + json);
        }
    }
}
