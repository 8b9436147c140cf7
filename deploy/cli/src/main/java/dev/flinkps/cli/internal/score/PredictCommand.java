package dev.flinkps.cli.internal.score;

import dev.flinkps.cli.internal.report.UnknownValues;
import dev.flinkps.cli.internal.terminal.SettingFlags;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.cli.internal.terminal.TerminalCommand;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.score.Features;
import dev.flinkps.publish.ModelView;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "predict",
        description =
                "Print a line for each example, in input order: the probability of label 1 (models of clicks), the value (regressions and mf), the class (softmax, pa) or the cosine (two-tower). Several heads have a score each, between tabs. Labels may be missing. Nothing is printed unless all of the input could be read.")
final class PredictCommand extends TerminalCommand {
    private record Scored(List<SparseExample> examples, String lines) {}

    @Mixin
    private ServedModel served = new ServedModel();

    @Mixin
    private SettingFlags flags = new SettingFlags(DataFiles.SETTINGS);

    @Option(
            names = "--with-id",
            order = 1,
            description =
                    "Print each example's id and a tab before its score: the column --id, the tag of a Vowpal Wabbit line, or the user and the item.")
    private boolean withId;

    @Option(names = "--header", order = 1, description = "Start with a line that names the columns, such as the heads.")
    private boolean header;

    @Mixin
    private ChosenHead head = new ChosenHead();

    @Override
    public Integer call() throws IOException {
        DataFiles data = data();
        ServedModel.Loaded model = served.load(terminal.err());
        Predictor predictor = head.of(Predictor.of(model.spec()));
        Optional<Features> features = model.features();
        RecordFormat format = Features.addTo(data.formatFor(model.spec()), features);
        ExampleFiles examples = data.open(format);
        examples.reviewColumns(terminal::warn);
        Require.that(
                !withId || DataFiles.anyMatch(examples, example -> !example.id().isEmpty()),
                "--with-id finds no id in " + data.path() + (format.isTable() ? ". Name its column with --id." : "."));
        SpooledOutput.print(terminal.out(), lines -> {
            scoreAll(examples, predictor, model, lines);
            ServedModel.requireNoFuture(features);
        });
        return 0;
    }

    private void scoreAll(ExampleFiles examples, Predictor predictor, ServedModel.Loaded loaded, PrintWriter lines)
            throws IOException {
        ModelView model = loaded.values();
        List<List<String>> classes = predictor.byHead().stream()
                .map(one -> one.kind().hasHingeLoss() ? List.of("0", "1") : one.classes())
                .toList();
        String names = predictor.heads().isEmpty()
                ? "score"
                : predictor.heads().stream().map(Terminal::printable).collect(Collectors.joining("\t"));
        if (header) {
            lines.println((!withId ? "" : predictor.kind().recommends() ? "user\titem\t" : "id\t") + names);
        } else if (predictor.hasSeveralHeads()) {
            terminal.err().println("The scores are those of the heads " + names.replace("\t", ", ") + ".");
        }
        UnknownValues unknown = new UnknownValues(predictor, model, loaded.spec());
        LongAdder empty = new LongAdder();
        long badLines =
                examples.mapBatches(batch -> new Scored(batch, linesOf(batch, predictor, model, classes)), scored -> {
                    lines.write(scored.lines);
                    scored.examples.forEach(unknown::add);
                    empty.add(scored.examples.stream()
                            .filter(SparseExample::isEmpty)
                            .count());
                });
        unknown.report(data().path(), terminal::warn);
        if (empty.sum() > 0) {
            terminal.warn("Records without any value, which get the model's bias as their score: " + empty);
        }
        if (badLines > 0) {
            terminal.err().println("Bad lines skipped, which have no prediction: " + badLines);
        }
    }

    private String linesOf(
            List<SparseExample> batch, Predictor predictor, ModelView model, List<List<String>> classes) {
        StringBuilder lines = new StringBuilder();
        float[][] predictions = predictor.scoreHeads(batch, model);
        for (int at = 0; at < batch.size(); at++) {
            if (withId) {
                lines.append(idOf(batch.get(at), predictor.kind())).append('\t');
            }
            for (int column = 0; column < predictions.length; column++) {
                float prediction = predictions[column][at];
                lines.append(
                                classes.get(column).isEmpty()
                                        ? String.valueOf(prediction)
                                        : Terminal.printable(classes.get(column).get((int) prediction)))
                        .append(column + 1 < predictions.length ? "\t" : System.lineSeparator());
            }
        }
        return lines.toString();
    }

    /** A rating's id is two columns. */
    private static String idOf(SparseExample example, ModelKind kind) {
        return kind.recommends()
                ? Arrays.stream(example.id().split("\t", 2))
                        .map(Terminal::printable)
                        .collect(Collectors.joining("\t"))
                : Terminal.printable(example.id());
    }

    private DataFiles data() {
        return new DataFiles(flags.spec(), terminal::warn);
    }
}
