package dev.flinkps.cli.internal.score;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.cli.internal.terminal.SettingFlags;
import dev.flinkps.cli.internal.terminal.TerminalCommand;
import dev.flinkps.cli.internal.terminal.TextTable;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.learn.Explanation;
import dev.flinkps.ml.learn.Predictor;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "explain",
        description =
                "Say what each feature adds to the margin. By default it ranks the columns and the features over all of the data.")
final class ExplainCommand extends TerminalCommand {
    /** Past this many, the lighter half of the features is dropped from the ranking. */
    private static final int MOST_FEATURES = 1_000_000;

    private static final Pattern AFTER_COLUMN = Pattern.compile("(?s)[=^].*|^-?[0-9]+$");
    private static final ObjectMapper JSON = new ObjectMapper();

    private record Explained(SparseExample example, Explanation explanation) {}

    /** Sums over the examples that had a column or a feature. */
    private static final class Effect {
        long examples;
        double sum;
        double size;

        void add(double contribution) {
            examples++;
            sum += contribution;
            size += Math.abs(contribution);
        }
    }

    @Mixin
    private ServedModel served = new ServedModel();

    @Mixin
    private SettingFlags flags = new SettingFlags(DataFiles.SETTINGS);

    @Option(
            names = "--json",
            order = 1,
            description = "Print a line for each example instead, with its bias and its contributions by name.")
    private boolean json;

    @Option(
            names = "--top",
            order = 1,
            paramLabel = "K",
            description = "The columns and the features to list (default: ${DEFAULT-VALUE}).")
    private int top = 20;

    private final Map<String, Effect> columns = new HashMap<>();
    private final Map<String, Effect> features = new HashMap<>();
    private long examples;

    @Override
    public Integer call() throws IOException {
        Require.between("--top", top, 1, MOST_FEATURES / 2);
        DataFiles data = new DataFiles(flags.spec(), terminal::warn);
        ServedModel.Loaded model = served.load(terminal.err());
        Predictor predictor = Predictor.of(model.spec());
        RecordFormat format = data.formatFor(model.spec()).withNames();
        ExampleFiles files = data.open(format);
        files.reviewColumns(terminal::warn);
        List<RecordFormat.Field> fields = format.fields();
        List<String> classes = format.classes();
        SpooledOutput.print(terminal.out(), lines -> {
            long badLines = files.mapBatches(
                    batch -> batch.stream()
                            .map(example -> new Explained(example, predictor.explain(example, model.values())))
                            .toList(),
                    batch -> batch.forEach(one -> {
                        if (!json) {
                            count(one, predictor, fields);
                        } else if (classes.isEmpty()) {
                            lines.println(lineOf(one));
                        } else {
                            lines.println(lineOf(one)
                                    .put(
                                            "class",
                                            classes.get(predictor
                                                    .score(one.example, model.values())
                                                    .intValue())));
                        }
                    }));
            if (badLines > 0) {
                terminal.err().println("Bad lines skipped, which have no explanation: " + badLines);
            }
            if (!json) {
                print("column", columns, lines);
                print("feature", features, lines);
            }
        });
        return 0;
    }

    private static ObjectNode lineOf(Explained one) {
        ObjectNode line = JSON.createObjectNode().put("bias", one.explanation.bias());
        one.explanation.contributions().forEach(line.putObject("contributions")::put);
        return line;
    }

    private void count(Explained one, Predictor predictor, List<RecordFormat.Field> fields) {
        examples++;
        Map<String, String> columnOf = new HashMap<>();
        for (int i = 0; i < one.example.size(); i++) {
            String name = predictor.nameOf(one.example, i);
            int field = one.example.field(i);
            // A rating's names, and Vowpal Wabbit's, start with what stands for their column.
            columnOf.put(
                    name,
                    fields.isEmpty()
                            ? AFTER_COLUMN.matcher(name).replaceFirst("")
                            : field < fields.size() ? fields.get(field).name() : "(others)");
        }
        Map<String, Double> byColumn = new HashMap<>();
        one.explanation.contributions().forEach((name, contribution) -> {
            features.computeIfAbsent(name, unused -> new Effect()).add(contribution);
            byColumn.merge(requireNonNull(columnOf.get(name)), contribution, Double::sum);
        });
        byColumn.forEach((column, contribution) ->
                columns.computeIfAbsent(column, unused -> new Effect()).add(contribution));
        if (features.size() > MOST_FEATURES) {
            features.keySet()
                    .retainAll(ranked(features)
                            .limit(MOST_FEATURES / 2)
                            .map(Map.Entry::getKey)
                            .collect(Collectors.toSet()));
        }
    }

    private static Stream<Map.Entry<String, Effect>> ranked(Map<String, Effect> effects) {
        return effects.entrySet().stream()
                .sorted(Comparator.<Map.Entry<String, Effect>>comparingDouble(effect -> -effect.getValue().size)
                        .thenComparing(Map.Entry::getKey));
    }

    /** Importance is the mean size of the contribution over all examples. The mean with its sign is over those that have it. */
    private void print(String what, Map<String, Effect> effects, PrintWriter out) {
        if (!effects.keySet().equals(Set.of(""))) {
            TextTable table = new TextTable().add(List.of(what, "importance", "mean", "examples"));
            ranked(effects).limit(top).forEach(named -> {
                Effect effect = named.getValue();
                table.add(List.of(
                        named.getKey(),
                        effect.size / (double) examples,
                        effect.sum / (double) effect.examples,
                        effect.examples));
            });
            table.print(out);
            out.println();
        }
    }
}
