package dev.flinkps.cli.internal.deep;

import dev.flinkps.cli.internal.report.HtmlPage;
import dev.flinkps.cli.internal.report.Plot;
import dev.flinkps.deep.optimize.LogEntry;
import dev.flinkps.deep.optimize.TrainedNet;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Overlays all runs in a folder. */
final class DeepReport {
    static final String FILE = "report.html";

    private DeepReport() {}

    static void write(Path folder) throws IOException {
        Map<String, List<LogEntry>> runs = new TreeMap<>();
        try (Stream<Path> children = Files.list(Files.createDirectories(folder))) {
            for (Path child : children.filter(Model::exists).toList()) {
                Model model = Model.open(child);
                if (model.properties().containsKey("--dist-optimizer")) {
                    runs.put(
                            child.getFileName().toString(), TrainedNet.of(model).log());
                }
            }
        }
        StringBuilder body =
                new StringBuilder("<table><tr><th>Run<th>Steps<th>Seconds<th>Loss<th>Test error<th>MB moved\n");
        int line = 0;
        for (Map.Entry<String, List<LogEntry>> run : runs.entrySet()) {
            LogEntry last = run.getValue().get(run.getValue().size() - 1);
            body.append(String.format(
                    Locale.ROOT,
                    "<tr><th style=\"color: %s\">%s<td>%,d<td>%,.0f<td>%.4f<td>%.4f<td>%,.0f%n",
                    Plot.colourOf(line++),
                    HtmlPage.escaped(run.getKey()),
                    last.steps(),
                    last.seconds(),
                    last.loss(),
                    last.testError(),
                    (double) last.bytesMoved() / 1e6));
        }
        ToDoubleFunction<LogEntry> steps = entry -> (double) entry.steps();
        body.append("</table>\n<main>")
                .append(plot(runs, "Training loss", "steps of each worker", steps, LogEntry::loss))
                .append(plot(runs, "Training loss", "seconds of training", LogEntry::seconds, LogEntry::loss))
                .append(plot(runs, "Test error", "steps of each worker", steps, LogEntry::testError))
                .append(plot(runs, "Test error", "seconds of training", LogEntry::seconds, LogEntry::testError))
                .append(plot(runs, "Bytes moved", "steps of each worker", steps, entry -> (double) entry.bytesMoved()));
        if (runs.values().stream().flatMap(List::stream).anyMatch(entry -> entry.leader() >= 0)) {
            body.append(plot(
                    runs,
                    "Leader",
                    "steps of each worker",
                    steps,
                    entry -> entry.leader() < 0 ? Double.NaN : entry.leader()));
        }
        HtmlPage.write(folder.resolve(FILE), "Deep nets in " + folder, body + "</main>\n");
    }

    private static String plot(
            Map<String, List<LogEntry>> runs,
            String title,
            String xName,
            ToDoubleFunction<LogEntry> x,
            ToDoubleFunction<LogEntry> y) {
        return new Plot(
                        title,
                        xName,
                        runs.values().stream()
                                .map(log -> log.stream()
                                        .map(entry -> new Plot.Point(x.applyAsDouble(entry), y.applyAsDouble(entry)))
                                        .toList())
                                .toList())
                .html();
    }
}
