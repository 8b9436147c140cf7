package dev.flinkps.cli;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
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
            description = "The file to write, gzip if it ends in .gz; or kafka://HOST:PORT/TOPIC.")
    private String location = "";

    @Option(names = "--rate", paramLabel = "N", description = "To Kafka: rows a second (default: no limit).")
    private long rate;

    @Option(names = "--new-keys", description = "To Kafka: give each row one more key, which never comes again.")
    private boolean newKeys;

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
    public Integer call() throws IOException, InterruptedException {
        Require.between("--rows", rows, 1, 1_000_000_000_000L);
        Require.between("--features", features, ClickLog.FIELDS, 1_000_000_000_000L);
        Require.between("--rate", rate, 0, 1_000_000_000);
        if (KafkaTopic.isNamedBy(location)) {
            send(KafkaTopic.parse(location));
            report.put("examples", rows).print(terminal.out());
            return 0;
        }
        Require.that(rate == 0 && !newKeys, "--rate and --new-keys are for a Kafka topic.");
        Path output = Locations.local(location)
                .orElseThrow(() -> new BadInputException("--output must be a local file or a Kafka topic."));
        Require.writableFile("--output", output);
        Require.that(overwrite || !Files.exists(output), output + " exists. Pass --overwrite to replace it.");

        new ClickLog(features).write(output, rows, seed);
        report.put("examples", rows).put("bytes", Files.size(output)).print(terminal.out());
        return 0;
    }

    private void send(KafkaTopic topic) throws IOException, InterruptedException {
        ClickLog clicks = new ClickLog(features);
        SplittableRandom random = new SplittableRandom(seed).split();
        SplittableRandom keys = new SplittableRandom(~seed);
        try (TopicWriter writer = new TopicWriter(topic, rate)) {
            for (long row = 0; row < rows; row++) {
                writer.send(() -> clicks.line(random)
                        + (newKeys ? " " + keys.nextLong(features + 1, Long.MAX_VALUE) + ":1" : ""));
            }
        }
    }
}
