package dev.flinkps.cli.internal.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.cli.internal.dispatch.Commands;
import dev.flinkps.cli.internal.files.ScratchDirectory;
import dev.flinkps.cli.internal.http.Answer;
import dev.flinkps.cli.internal.http.HttpServer;
import dev.flinkps.cli.internal.http.ModelRoutes;
import dev.flinkps.cli.internal.served.ServedModels;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Time requests for single records, in turns with the same server when it answers a constant.")
final class ServeBench extends ReportingCommand {
    private static final int MOST_RECORDS = 10_000;
    private static final int TRAINING_ROWS = 100_000;

    @Option(
            names = "--model-dir",
            paramLabel = "DIR",
            description = "The model (default: a logistic one, trained on a generated log of 39 columns).")
    private @Nullable String model;

    @Option(names = "--records", paramLabel = "FILE", description = "With --model-dir, JSON lines to send.")
    private @Nullable Path records;

    @Option(
            names = "--clients",
            paramLabel = "N",
            description = "Each has one connection, and waits for its answer (default: ${DEFAULT-VALUE}).")
    private int clients = 8;

    @Option(
            names = "--time",
            paramLabel = "TIME",
            description = "For each turn (default: 3s). Six turns warm up, and five count.")
    private Duration time = Duration.ofSeconds(3);

    @Override
    public Integer call() throws Exception {
        Require.between("--clients", clients, 1, 128);
        Require.that((model == null) == (records == null), "--model-dir and --records go together.");
        try (ScratchDirectory scratch = new ScratchDirectory()) {
            List<String> sent = records == null ? train(scratch.path()) : firstLines(records);
            Require.that(!sent.isEmpty(), "--records is empty.");
            HttpServer.Settings settings = new HttpServer.Settings(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                    null,
                    null,
                    4 << 20,
                    Duration.ofSeconds(30),
                    128);
            Answer constant = new Answer(
                    200, "application/json", "{\"predictions\":[0.25],\"model_version\":\"1\"}".getBytes(UTF_8), "1");
            try (LiveModel live = LiveModel.at(
                            model == null ? scratch.path().resolve("model").toString() : model);
                    HttpServer scoring = new HttpServer(
                            settings, new ModelRoutes(ServedModels.of(live, ServedModels.Settings.NONE), 1));
                    HttpServer idle = new HttpServer(settings, (method, path, body) -> constant)) {
                compare(new HttpLoad(scoring.port(), sent, clients), new HttpLoad(idle.port(), sent, clients));
            }
        }
        report.print(terminal.out());
        return 0;
    }

    private static List<String> firstLines(Path file) throws IOException {
        try (Stream<String> lines = Files.lines(file)) {
            return lines.filter(line -> !line.isBlank()).limit(MOST_RECORDS).toList();
        }
    }

    /** Returns some of its rows as JSON. */
    private List<String> train(Path folder) throws IOException {
        String log = folder.resolve("log.csv").toString();
        run("generate", "--rows", String.valueOf(TRAINING_ROWS), "--output", log);
        run("train", "--data", log, "--output", folder.resolve("model").toString());
        List<String[]> rows = firstLines(Path.of(log)).stream()
                .map(line -> line.split(",", -1))
                .toList();
        return rows.stream()
                .skip(1)
                .map(cells -> IntStream.range(1, cells.length)
                        .filter(at -> !cells[at].isEmpty())
                        .mapToObj(at -> "\"" + rows.get(0)[at] + "\":\"" + cells[at] + "\"")
                        .collect(Collectors.joining(",", "{", "}")))
                .toList();
    }

    private void run(String... command) {
        StringWriter said = new StringWriter();
        Require.that(Commands.run(new PrintWriter(said), new PrintWriter(said), command) == 0, said.toString());
    }

    private void compare(HttpLoad scoring, HttpLoad constant) throws Exception {
        List<HttpLoad.Turn> ofScoring = new ArrayList<>();
        List<HttpLoad.Turn> ofConstant = new ArrayList<>();
        // With one client, the JIT has a core to itself.
        for (HttpLoad load : List.of(scoring, constant)) {
            new HttpLoad(load.port(), load.records(), 1).run(time.multipliedBy(4));
        }
        for (int turn = 0; turn < 7; turn++) {
            ofScoring.add(scoring.run(time));
            ofConstant.add(constant.run(time));
        }
        report.put("ratio", put("", ofScoring.subList(2, 7)) / put("constant_", ofConstant.subList(2, 7)));
    }

    /** Reports the turn with the median rate, and returns that rate. */
    private double put(String prefix, List<HttpLoad.Turn> turns) {
        List<HttpLoad.Turn> sorted = turns.stream()
                .sorted(Comparator.comparingDouble(HttpLoad.Turn::perSecond))
                .toList();
        HttpLoad.Turn median = sorted.get(sorted.size() / 2);
        report.put(prefix + "requests_per_second", Math.round(median.perSecond()))
                .put(prefix + "slowest_turn", Math.round(sorted.get(0).perSecond()))
                .put(
                        prefix + "fastest_turn",
                        Math.round(sorted.get(sorted.size() - 1).perSecond()))
                .put(prefix + "p50_ms", median.p50Millis())
                .put(prefix + "p99_ms", median.p99Millis());
        return median.perSecond();
    }
}
