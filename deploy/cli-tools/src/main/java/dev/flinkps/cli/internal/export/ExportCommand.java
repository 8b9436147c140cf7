package dev.flinkps.cli.internal.export;

import dev.flinkps.cli.internal.score.Interactions;
import dev.flinkps.cli.internal.score.ServedModel;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.data.BadInputException;
import dev.flinkps.data.PendingFile;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.job.FileEvents;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.table.ParameterTable;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Write a model's weights or embeddings, with their features' names, as Parquet or CSV.")
final class ExportCommand extends ReportingCommand {
    @Mixin
    private ServedModel served = new ServedModel();

    @Option(
            names = "--output",
            required = true,
            paramLabel = "FILE",
            description = "Its name ends in .parquet or .csv.")
    private Path output = Path.of("");

    @Option(names = "--overwrite", description = "Replace the file if it is there.")
    private boolean overwrite;

    @Option(
            names = "--data",
            paramLabel = "PATH",
            description = "A model holds only keys, so the names come from these records (default: those of training).")
    private @Nullable String data;

    @Option(names = "--no-names", description = "Read no data, and leave all names empty.")
    private boolean noNames;

    /** By table, the keys that have been written with a name. */
    private final Map<String, LongSet> named = new HashMap<>();

    private long unnamed;

    @Override
    public Integer call() throws IOException {
        String suffix = output.toString().toLowerCase(Locale.ROOT).replaceFirst("(?s).*\\.", "");
        Require.that(suffix.matches("parquet|csv"), "--output must end in .parquet or .csv.");
        Places.requireWritableFile("--output", output);
        Require.that(overwrite || !Files.exists(output), output + " exists. Choose another file, or pass --overwrite.");
        Require.that(!noNames || data == null, "Give --data or --no-names, not both.");
        ServedModel.Loaded model = served.load(terminal.err());
        Predictor predictor = Predictor.of(model.spec());
        List<String> columns = columnsOf(predictor);
        try (PendingFile file = new PendingFile(output).deletedOnExit()) {
            try (OutputStream out = new BufferedOutputStream(file.out())) {
                RowFile rows = suffix.equals("csv") ? new CsvRows(out, columns) : new ParquetRows(out, columns);
                if (!noNames) {
                    addNamed(model, predictor, columns.size(), rows);
                }
                addOthers(model, predictor, columns.size(), rows);
                rows.finish();
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
            file.commit();
        }
        report.put(
                        "named_rows",
                        named.values().stream().mapToLong(LongSet::size).sum())
                .put("unnamed_rows", unnamed)
                .print(terminal.out());
        return 0;
    }

    /** A column has the number of its class or its margin, since their names are the user's text. */
    private static List<String> columnsOf(Predictor predictor) {
        List<ParameterTable> tables = tablesOf(predictor);
        int width = tables.stream().mapToInt(ParameterTable::width).max().orElseThrow();
        ModelKind kind = predictor.model();
        if (kind.hasManyClasses()) {
            return IntStream.range(0, width)
                    .mapToObj(number -> "class" + number)
                    .toList();
        }
        // Two towers have no weight, and the second column of a passive-aggressive classifier is none either.
        int weights = kind.retrieves()
                ? 0
                : kind.takesRatings() || kind.hasHingeLoss()
                        ? 1
                        : tables.get(tables.size() - 1).width();
        return Stream.concat(
                        IntStream.range(0, weights).mapToObj(margin -> weights == 1 ? "weight" : "weight" + margin),
                        IntStream.rangeClosed(1, kind.hasRank() ? width - weights : 0)
                                .mapToObj(factor -> "v" + factor))
                .toList();
    }

    /** Those of the features, and then any bias. */
    private static List<ParameterTable> tablesOf(Predictor predictor) {
        return predictor.tables().stream()
                .filter(table -> table.name().matches("users|items|weights.*|bias"))
                .toList();
    }

    private static void add(RowFile rows, String table, long key, String name, float[] values) {
        try {
            rows.add(table, key, name, values);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void addNamed(ServedModel.Loaded model, Predictor predictor, int width, RowFile rows) throws IOException {
        ExampleFiles files;
        try {
            // Files with only some of the columns still give their names.
            Interactions found =
                    Interactions.of(data, Interactions.withoutNeedOf(model.spec(), RecordFormat::featureFields));
            // Training's own records have had every value of the features from events that the model has learned.
            files = data == null
                    ? FileEvents.forTraining(found.files(), model.spec(), decision -> {})
                    : found.with(model.features()).files();
        } catch (BadInputException e) {
            throw new BadInputException(e.getMessage() + " Give --data for the names, or --no-names.", e);
        }
        RecordFormat format = files.resolvedFormat();
        List<RecordFormat.Field> fields = format.fields();
        Map<Integer, Integer> owners = format.sharing().stream()
                .collect(Collectors.toMap(RecordFormat.Sharing::field, RecordFormat.Sharing::owner));
        files.withFormat(format.withNames()).forEach(example -> {
            for (int i = 0; i < example.size(); i++) {
                ParameterTable found = predictor.tableOf(example, i).orElse(null);
                String table = found == null ? "" : found.name();
                long key = example.key(i);
                if (found != null
                        && model.values().has(table, key)
                        && named.computeIfAbsent(table, unused -> new LongOpenHashSet())
                                .add(key)) {
                    float[] values = new float[found.width()];
                    model.values().read(table, new long[] {key}, values.length, values);
                    String name = predictor.nameOf(example, i);
                    Integer owner = owners.get(example.field(i));
                    // A shared row has the name that gives its key.
                    add(
                            rows,
                            table,
                            key,
                            owner == null
                                    ? name
                                    : fields.get(owner).name()
                                            + name.substring(fields.get(example.field(i))
                                                    .name()
                                                    .length()),
                            Arrays.copyOf(values, width));
                }
            }
        });
    }

    private void addOthers(ServedModel.Loaded model, Predictor predictor, int width, RowFile rows) throws IOException {
        for (String table :
                tablesOf(predictor).stream().map(ParameterTable::name).toList()) {
            model.forEachRow(table, (key, values) -> {
                if (!named.getOrDefault(table, LongSets.EMPTY_SET).contains(key)) {
                    unnamed += table.equals("bias") ? 0 : 1;
                    add(rows, table, key, table.equals("bias") ? "bias" : "", Arrays.copyOf(values, width));
                }
            });
        }
    }
}
