package dev.flinkps.cli.internal.score;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;

import dev.flinkps.cli.internal.report.ModelSummary;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.settings.AllSettings;
import dev.flinkps.ml.settings.PublishSettings;
import dev.flinkps.ml.settings.SpecFile;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.VersionInfo;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "inspect",
        description = "Verify a saved model's checksums and describe it, or list published versions.")
final class InspectCommand extends ReportingCommand {
    /** A table, as it is reported. */
    record TableLine(String name, long rows, int width, String optimizer) {
        @Override
        public String toString() {
            return name + ": " + rows + " rows of width " + width + ", updated by " + optimizer;
        }
    }

    @Parameters(paramLabel = "DIR", description = "A model that train saved, or a directory that it published to.")
    private String directory = "";

    @Option(
            names = "--version",
            paramLabel = "N",
            description = "Verify and describe this published version, even if it was held back.")
    private @Nullable Long version;

    @Option(names = "--dump", description = "Print every row instead: table, key and values, separated by tabs.")
    private boolean dump;

    @Option(names = "--config", description = "Print the settled spec instead, as a file that train --config takes.")
    private boolean config;

    @Override
    public Integer call() throws IOException {
        Require.that(!(dump && report.isJson()), "--dump prints lines, and cannot be combined with --json.");
        Require.that(!KafkaTopic.isNamedBy(directory), directory + " is a topic, and inspect reads a directory.");
        if (config) {
            Require.that(
                    !dump && !report.isJson(), "--config prints YAML, and cannot be combined with --dump or --json.");
            printSpec();
            return 0;
        }
        if (version != null
                || (!Models.exists(directory) && !Models.versions(directory).isEmpty())) {
            inspectVersions();
            return 0;
        }
        Model model = Models.open(directory);
        for (String table : model.tables()) {
            model.forEachRow(table, (key, values) -> {});
        }
        if (dump) {
            dump(model.tables(), model::forEachRow);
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

    /** Some lines are comments. A second run must not publish over the first one's versions, and must settle its own columns, since the user may change their settings. */
    private void printSpec() throws IOException {
        OptionalLong published = version != null
                ? OptionalLong.of(version)
                : Models.exists(directory) ? OptionalLong.empty() : Models.servedVersion(directory);
        Spec spec = Spec.ofModel(
                published.isPresent()
                        ? Models.versionProperties(directory, published.getAsLong())
                        : Models.open(directory).properties());
        Require.that(spec.has(MODEL), directory + " has no spec, since a job of your own has trained it.");
        terminal.out().println("# Outputs, checkpoints, and the settings of Kafka and Flink are not stored.");
        List<Setting<?>> commented = new ArrayList<>(AllSettings.with(Setting.Trait.SETTLED));
        commented.addAll(PublishSettings.ALL);
        terminal.out().print(SpecFile.write(spec.without(commented)));
        SpecFile.write(spec.only(commented))
                .lines()
                .forEach(line -> terminal.out().println("# " + line));
    }

    private void inspectVersions() throws IOException {
        Require.that(!Models.versions(directory).isEmpty(), directory + " holds no published versions.");
        if (dump) {
            ModelVersion rows =
                    version == null ? Models.openVersion(directory) : Models.openVersion(directory, version);
            dump(rows.tables(), rows::forEachRow);
            return;
        }
        OptionalLong served = Models.servedVersion(directory);
        OptionalLong chosen = version == null ? served : OptionalLong.of(version);
        if (chosen.isPresent()) {
            describe(Models.openVersion(directory, chosen.getAsLong()));
        } else {
            terminal.warn("No version has passed its gate, so readers have none.");
        }
        served.ifPresent(number -> report.put("served", number));
        report.put("rolled_back", Models.isRolledBack(directory));
        List<VersionInfo> history = Models.history(directory);
        if (report.isJson()) {
            report.put("versions", history.stream().map(VersionInfo::number).toList());
        }
        report.put(
                        "history",
                        history.stream()
                                .filter(info -> version == null || info.number() == version)
                                .map(VersionLine::of)
                                .toList())
                .print(terminal.out());
    }

    private void describe(ModelVersion loaded) {
        LongAdder rows = new LongAdder();
        loaded.tables().forEach(table -> loaded.forEachRow(table, (key, values) -> rows.increment()));
        report.put("version", loaded.number())
                .put("examples", loaded.examples())
                .put("rows", rows.sum());
    }

    /** The rows of a saved model or of a version. */
    private interface Rows {
        void forEach(String table, ModelView.RowConsumer consumer) throws IOException;
    }

    private void dump(List<String> tables, Rows rows) throws IOException {
        PrintWriter out = terminal.out();
        for (String table : tables) {
            rows.forEach(table, (key, values) -> {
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
