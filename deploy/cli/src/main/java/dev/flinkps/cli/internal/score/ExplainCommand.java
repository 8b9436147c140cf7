package dev.flinkps.cli.internal.score;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.cli.internal.terminal.SettingFlags;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.cli.internal.terminal.TerminalCommand;
import dev.flinkps.cli.internal.terminal.TextTable;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.learn.Explanation;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.score.Features;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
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

    /** With an explanation for each head. */
    private record Explained(SparseExample example, List<Explanation> explanations) {}

    private record Ranking(Predictor head, Map<String, Effect> columns, Map<String, Effect> features) {}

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

    @Mixin
    private ChosenHead head = new ChosenHead();

    private long examples;

    @Override
    public Integer call() throws IOException {
        Require.between("--top", top, 1, MOST_FEATURES / 2);
        DataFiles data = new DataFiles(flags.spec(), terminal::warn);
        ServedModel.Loaded model = served.load(terminal.err());
        Predictor predictor = head.of(Predictor.of(model.spec()));
        Optional<Features> features = model.features();
        RecordFormat format =
                Features.addTo(data.formatFor(model.spec()), features).withNames();
        ExampleFiles files = data.open(format);
        files.reviewColumns(terminal::warn);
        List<RecordFormat.Field> fields = format.fields();
        List<Ranking> heads = predictor.byHead().stream()
                .map(one -> new Ranking(one, new HashMap<>(), new HashMap<>()))
                .toList();
        SpooledOutput.print(terminal.out(), lines -> {
            long badLines = files.mapBatches(
                    batch -> batch.stream()
                            .map(example -> new Explained(
                                    example,
                                    heads.stream()
                                            .map(one -> one.head.explain(example, model.values()))
                                            .toList()))
                            .toList(),
                    batch -> batch.forEach(one -> {
                        examples++;
                        ObjectNode line = JSON.createObjectNode();
                        for (int at = 0; at < heads.size(); at++) {
                            Predictor own = heads.get(at).head;
                            if (json) {
                                describe(
                                        heads.size() > 1
                                                ? line.withObjectProperty("heads")
                                                        .putObject(own.heads().get(0))
                                                : line,
                                        one.explanations.get(at),
                                        own.classes().isEmpty()
                                                ? null
                                                : own.classes()
                                                        .get(own.score(one.example, model.values())
                                                                .intValue()));
                            } else {
                                count(one.example, one.explanations.get(at), heads.get(at), fields);
                            }
                        }
                        if (json) {
                            lines.println(line);
                        }
                    }));
            if (badLines > 0) {
                terminal.err().println("Bad lines skipped, which have no explanation: " + badLines);
            }
            for (Ranking ranking : json ? List.<Ranking>of() : heads) {
                if (heads.size() > 1) {
                    lines.println(
                            "Head " + Terminal.printable(ranking.head.heads().get(0)));
                }
                print("column", ranking.columns, lines);
                print("feature", ranking.features, lines);
            }
            ServedModel.requireNoFuture(features);
        });
        return 0;
    }

    private static void describe(ObjectNode into, Explanation explanation, @Nullable String predictedClass) {
        explanation.contributions().forEach(into.put("bias", explanation.bias()).putObject("contributions")::put);
        if (predictedClass != null) {
            into.put("class", predictedClass);
        }
    }

    private static void count(
            SparseExample example, Explanation explanation, Ranking ranking, List<RecordFormat.Field> fields) {
        Map<String, Effect> features = ranking.features;
        Map<String, String> columnOf = new HashMap<>();
        for (int i = 0; i < example.size(); i++) {
            String name = ranking.head.nameOf(example, i);
            int field = example.field(i);
            // A rating's names, and Vowpal Wabbit's, start with what stands for their column.
            columnOf.put(
                    name,
                    fields.isEmpty()
                            ? AFTER_COLUMN.matcher(name).replaceFirst("")
                            : field < fields.size() ? fields.get(field).name() : "(others)");
        }
        Map<String, Double> byColumn = new HashMap<>();
        explanation.contributions().forEach((name, contribution) -> {
            features.computeIfAbsent(name, unused -> new Effect()).add(contribution);
            byColumn.merge(requireNonNull(columnOf.get(name)), contribution, Double::sum);
        });
        byColumn.forEach((column, contribution) ->
                ranking.columns.computeIfAbsent(column, unused -> new Effect()).add(contribution));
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
