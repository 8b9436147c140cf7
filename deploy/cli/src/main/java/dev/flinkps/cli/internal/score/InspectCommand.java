package dev.flinkps.cli.internal.score;

import dev.flinkps.cli.internal.report.ModelSummary;
import dev.flinkps.cli.internal.terminal.Report;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.flink.Models;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "inspect", description = "Verify a saved model's checksums, and describe it.")
final class InspectCommand implements Callable<Integer> {
    /** A table, as it is reported. */
    record TableLine(String name, long rows, int width, String optimizer) {
        @Override
        public String toString() {
            return name + ": " + rows + " rows of width " + width + ", updated by " + optimizer;
        }
    }

    @Parameters(paramLabel = "DIR", description = "A model that train saved, or a directory that it published to.")
    private String directory = "";

    @Option(names = "--dump", description = "Print every row instead: table, key and values, separated by tabs.")
    private boolean dump;

    @Mixin
    private Report report = new Report();

    @Mixin
    private Terminal terminal = new Terminal();

    @Override
    public Integer call() throws IOException {
        Require.that(!(dump && report.isJson()), "--dump prints lines, and cannot be combined with --json.");
        if (!Models.exists(directory) && !Models.versions(directory).isEmpty()) {
            Require.that(!dump, "--dump is for a saved model, and " + directory + " holds published versions.");
            ModelVersion served = Models.openVersion(directory);
            report.put("version", served.number())
                    .put("examples", served.examples())
                    .put("versions", Models.versions(directory))
                    .print(terminal.out());
            return 0;
        }
        Model model = Models.open(directory);
        for (String table : model.tables()) {
            model.forEachRow(table, (key, values) -> {});
        }
        if (dump) {
            dump(model);
            return 0;
        }
        ModelSummary.bestEpoch(model).ifPresent(best -> report.put("best_epoch", best.number() + 1));
        report.put("model_sha256", model.sha256())
                .put("rows", model.tables().stream().mapToLong(model::rows).sum())
                .put("examples", ModelSummary.learned(model.progress()))
                .put("epochs", model.progress().epochs())
                .put("rounds", model.progress().rounds())
                .put(
                        "tables",
                        model.tables().stream()
                                .map(table -> new TableLine(
                                        table, model.rows(table), model.width(table), model.optimizer(table)))
                                .toList())
                .print(terminal.out());
        return 0;
    }

    private void dump(Model model) throws IOException {
        PrintWriter out = terminal.out();
        for (String table : model.tables()) {
            model.forEachRow(table, (key, values) -> {
                StringBuilder line = new StringBuilder(Terminal.printable(table))
                        .append('\t')
                        .append(key);
                for (float value : values) {
                    line.append('\t').append(value);
                }
                out.println(line);
            });
        }
    }
}
