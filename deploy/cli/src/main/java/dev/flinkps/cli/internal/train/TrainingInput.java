package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.resume.Origin;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.LabelOrder;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What {@code train} reads, with its columns settled.
 *
 * @param files null for a stream, and for a join
 */
record TrainingInput(RecordFormat format, @Nullable ExampleFiles files) {
    private static final int NAMES_SHOWN = 40;

    /**
     * @param earlier the properties of the checkpoint or the model that the run goes on from, or none
     * @param settles whether columns that have no kind yet get one. A run that began without a schema must go on without
     */
    static TrainingInput of(
            DataOptions data,
            StreamOptions stream,
            LabelOptions labels,
            ModelKind kind,
            Map<String, String> earlier,
            boolean settles)
            throws IOException {
        boolean isStream = stream.isStream(data.path);
        RecordFormat given = data.trainingFormat(kind, isStream, earlier);
        if (labels.isOn()) {
            RecordFormat impressions = labels.withoutTime(given);
            return new TrainingInput(
                    settles
                            ? labels.impressions(data, stream, impressions, StreamOptions.largestValue(false))
                                    .withSchema(data::warn)
                                    .format()
                            : impressions,
                    null);
        }
        RecordFormat format = settles && kind == ModelKind.MF ? given.with("id-spelling", "any") : given;
        if (!isStream) {
            ExampleFiles listed = data.list(data.path, format);
            RecordFormat settled =
                    settles && format.isTable() ? listed.withSchema(data::warn).resolvedFormat() : format;
            if (kind == ModelKind.SOFTMAX && settled.classes().isEmpty()) {
                settled = listed.withFormat(settled).formatWithClasses();
            }
            return new TrainingInput(settled, data.checked(data.path, listed.withFormat(settled)));
        }
        if (!settles) {
            return new TrainingInput(format, null);
        }
        return new TrainingInput(
                stream.watch
                        ? ExampleStream.withSchema(data.path, format, data::warn)
                        : ExampleStream.withSchema(stream.topic(data.path), format, data::warn),
                null);
    }

    /**
     * Has files shuffled whose order would leave a model of only their last label. A single block of one label may be an outage of the
     * labels, which a gate sees only if all workers meet it together. Shuffling would spread it over all versions.
     */
    TrainingInput mixed(DataOptions data, LearningOptions learning, boolean gated, Terminal terminal)
            throws IOException {
        ModelKind kind = learning.model.kind;
        if (files == null || !(gated || learning.mayShuffle()) || kind == ModelKind.TWO_TOWER) {
            return this;
        }
        LabelOrder order = files.labelOrder(kind.isRegression());
        String finding = order == LabelOrder.SORTED
                ? "The records are sorted by their label"
                : "A large block of the records has only one label";
        if (order == LabelOrder.ONE_BLOCK && gated && !terminal.given().hasMatchedOption("--shuffle")) {
            terminal.err().println(finding + ". That may be an outage, so they keep their order for the gate.");
            learning.keepOrder();
        } else if (order != LabelOrder.MIXED && learning.mayShuffle()) {
            terminal.err().println(finding + ", so they are shuffled.");
            learning.preferShuffling();
        } else {
            return this;
        }
        if (terminal.given().hasMatchedOption(Origin.SPLIT)) {
            return this;
        }
        data.split = DataOptions.Split.EVENLY;
        return new TrainingInput(format, files.sharedEvenly());
    }

    /** None for files, which the learning options read themselves. */
    List<SparseExample> firstOfStream(DataOptions data, StreamOptions stream, LabelOptions labels) throws IOException {
        if (labels.isOn()) {
            float largest = StreamOptions.largestValue(false);
            return labels.checked(labels.join()
                    .firstExamples(
                            labels.impressions(data, stream, format, largest),
                            labels.labels(data, stream, format, largest)));
        }
        RecordFormat records = format.withLabels(format.labels().orNone());
        return files != null
                ? List.of()
                : stream.watch
                        ? ExampleStream.firstExamples(data.path, records)
                        : ExampleStream.firstExamples(stream.topic(data.path), records);
    }

    void printColumns(PrintWriter err) {
        Map<String, List<String>> byKind = format.fields().stream()
                .collect(Collectors.groupingBy(
                        RecordFormat.Field::kind,
                        LinkedHashMap::new,
                        Collectors.mapping(
                                field -> field.name().isEmpty() ? "(no name)" : field.name(), Collectors.toList())));
        if (!byKind.isEmpty()) {
            err.println("Columns:");
        }
        byKind.forEach((kind, names) -> err.println("  " + kind + ": "
                + Terminal.printable(String.join(", ", names.subList(0, Math.min(NAMES_SHOWN, names.size()))))
                + (names.size() > NAMES_SHOWN ? ", and " + (names.size() - NAMES_SHOWN) + " more" : "")));
        if (format.settings().containsKey("feedback")) {
            err.println(
                    "The user: " + namesOf(format.userFields()) + ". The item: " + namesOf(format.itemFields()) + ".");
        }
    }

    private String namesOf(List<Integer> numbers) {
        List<RecordFormat.Field> fields = format.fields();
        return Terminal.printable(
                numbers.stream().map(field -> fields.get(field).name()).collect(Collectors.joining(", ")));
    }
}
