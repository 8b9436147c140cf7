package dev.flinkps.cli.internal.score;

import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.cli.internal.report.Scores;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.cli.internal.terminal.SettingFlags;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.cli.internal.terminal.TextTable;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.spec.Setting;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "evaluate",
        description =
                "Judge a model, or compare two, on labelled data: the loss beside a constant's, AUC and calibration. Examples count by their weights.")
final class EvaluateCommand extends ReportingCommand {
    @Mixin
    private ServedModel served = new ServedModel();

    @Option(names = "--against", paramLabel = "DIR", description = "A second model, to be judged on the same data.")
    private @Nullable String against;

    @Option(
            names = "--against-version",
            paramLabel = "N",
            description = "The second model's version, by default in --model-dir.")
    private @Nullable Long againstVersion;

    @Option(
            names = "--by",
            paramLabel = "COLUMN",
            description = "Also give all figures for each value of this column, of up to 10,000.")
    private @Nullable String by;

    @Option(
            names = "--auc-per",
            paramLabel = "COLUMN",
            description = "The users, for the mean of each one's own AUC (default: a column named like user_id).")
    private @Nullable String per;

    @Option(
            names = "--top",
            paramLabel = "K",
            description = "For two-tower, judge each user's best K items (default: ${DEFAULT-VALUE}).")
    private int top = 20;

    @Option(
            names = "--history",
            paramLabel = "PATH",
            description = "For two-tower, the interactions to leave out of the ranking (default: those of training).")
    private @Nullable String history;

    @Mixin
    private ChosenHead head = new ChosenHead();

    /** Each of several heads reads the same data, and would repeat them. */
    private final Set<String> warnings = new HashSet<>();

    @Mixin
    private SettingFlags flags = new SettingFlags(DataFiles.SETTINGS);

    @Override
    public Integer call() throws IOException {
        Require.between("--top", top, 1, 10_000);

        ServedModel.Loaded first = served.load(terminal.err());
        Map<String, Map<String, Object>> results =
                new LinkedHashMap<>(Map.of(served.directory(), judge(first, head.of(Predictor.of(first.spec())))));
        if (against != null || againstVersion != null) {
            String directory = against == null ? served.directory() : against;
            ServedModel.Loaded second = ServedModel.load(directory, againstVersion, terminal.err());
            Predictor other = Predictor.of(second.spec());
            Map<String, Object> ofSecond = judge(second, other.hasSeveralHeads() ? head.of(other) : other);
            Require.that(
                    headsIn(ofSecond)
                            .keySet()
                            .equals(headsIn(results.values().iterator().next()).keySet()),
                    "The two models have different heads. Name the one to compare with --head.");
            // Figures of different examples, labels or weights would look comparable.
            for (Setting<String> option : List.of(WEIGHT, POSITIVE)) {
                Require.that(
                        flags.spec().has(option)
                                || first.spec()
                                        .find(option)
                                        .equals(second.spec().find(option)),
                        "The two models were trained with different " + option + ". Give the one to judge both by.");
            }
            results.put(
                    directory
                            + (againstVersion != null
                                    ? " version " + againstVersion
                                    : results.containsKey(directory) ? " newest" : ""),
                    ofSecond);
        }
        if (report.isJson()) {
            List<Map<String, Object>> both = List.copyOf(results.values());
            both.get(0).forEach(report::put);
            both.stream().skip(1).forEach(second -> report.put("against", second));
            report.print(terminal.out());
        } else if (headsIn(results.values().iterator().next()).isEmpty()) {
            print(results);
        } else {
            printHeads(results);
        }
        return 0;
    }

    private Map<String, Object> judge(ServedModel.Loaded model, Predictor predictor) throws IOException {
        if (predictor.kind().retrieves()) {
            Require.that(by == null && per == null, "--by and --auc-per do not apply to two-tower.");
            return new Verdict(model, predictor).ofRanking(data(), history, top);
        }
        Map<String, Map<String, Object>> heads = new LinkedHashMap<>();
        for (Predictor one : predictor.byHead()) {
            String user = predictor.hasSeveralHeads() && !one.kind().isBinary() ? null : per;
            Map<String, Object> figures =
                    new Verdict(model, one).of(data(), by, user, flags.spec().has(WEIGHT));
            if (figures.isEmpty()) {
                String problem =
                        data().path() + " has no label for head " + one.heads().get(0) + ".";
                Require.that(predictor.hasSeveralHeads(), problem);
                terminal.warn(problem);
            } else if (predictor.hasSeveralHeads()) {
                heads.put(one.heads().get(0), figures);
            } else {
                return figures;
            }
        }
        return Map.of("heads", heads);
    }

    @SuppressWarnings("unchecked") // As judge has made it.
    private static Map<String, Map<String, Object>> headsIn(Map<String, Object> result) {
        return (Map<String, Map<String, Object>>) result.getOrDefault("heads", Map.of());
    }

    private void printHeads(Map<String, Map<String, Object>> results) {
        for (String name : headsIn(results.values().iterator().next()).keySet()) {
            terminal.out().println("Head " + Terminal.printable(name));
            Map<String, Map<String, Object>> own = new LinkedHashMap<>();
            results.forEach((model, result) -> own.put(model, headsIn(result).get(name)));
            print(own);
            terminal.out().println();
        }
    }

    private static List<String> numbersIn(Collection<? extends Map<?, ?>> results) {
        return results.stream()
                .flatMap(result -> result.entrySet().stream())
                .filter(field -> field.getValue() instanceof Number)
                .map(field -> String.valueOf(field.getKey()))
                .distinct()
                .toList();
    }

    private static List<Object> row(Object name, Stream<?> cells) {
        return Stream.concat(Stream.of(name), cells.<Object>map(cell -> cell == null ? "" : cell))
                .toList();
    }

    private void print(Map<String, Map<String, Object>> results) {
        TextTable figures =
                results.size() == 1 ? new TextTable() : new TextTable().add(row("", results.keySet().stream()));
        numbersIn(results.values())
                .forEach(name -> figures.add(row(name, results.values().stream().map(result -> result.get(name)))));
        figures.print(terminal.out());
        results.forEach((model, result) -> {
            String of = results.size() == 1 ? "" : " of " + Terminal.printable(model);
            if (result.get("calibration") instanceof List<?> bands) {
                terminal.out()
                        .println(System.lineSeparator() + "Calibration" + of
                                + ", from the lowest scores to the highest:");
                TextTable table = new TextTable().add(List.of("examples", "predicted", "actual"));
                bands.stream()
                        .map(Scores.Band.class::cast)
                        .forEach(band -> table.add(List.of(band.examples(), band.predicted(), band.actual())));
                table.print(terminal.out());
            }
            if (result.get("by") instanceof Map<?, ?> parts) {
                terminal.out().println(System.lineSeparator() + "Figures" + of + " for each value:");
                List<String> names = numbersIn(
                        parts.values().stream().map(part -> (Map<?, ?>) part).toList());
                TextTable table = new TextTable().add(row(String.valueOf(by), names.stream()));
                parts.forEach((value, part) -> table.add(row(
                        "".equals(value) ? "(missing)" : value, names.stream().map(((Map<?, ?>) part)::get))));
                table.print(terminal.out());
            }
        });
    }

    private DataFiles data() {
        return new DataFiles(flags.spec(), warning -> {
            if (warnings.add(warning)) {
                terminal.warn(warning);
            }
        });
    }
}
