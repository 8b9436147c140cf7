package dev.flinkps.cli.internal.train;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.settings.OutputSettings.OVERWRITE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.internal.terminal.Report;
import dev.flinkps.cli.internal.terminal.SettingFlags;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.data.PendingFile;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.job.FeatureRecords;
import dev.flinkps.ml.internal.job.Notes;
import dev.flinkps.ml.learn.ModelSettings;
import dev.flinkps.ml.settings.CommandSettings;
import dev.flinkps.ml.settings.JoinSettings;
import dev.flinkps.ml.settings.ServerSettings;
import dev.flinkps.ml.settings.SpecFile;
import dev.flinkps.ml.spec.Spec;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "features",
        description = "Write each record of some files with its features from events, as training sees them.")
final class FeaturesCommand implements Callable<Integer> {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9][0-9]{0,30})(\\.[0-9]{1,30})?(E-?[0-9]{1,2})?");
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",\\r\\n]");

    /** A spreadsheet would run a cell that starts so, unless it is a number. */
    private static final Pattern FORMULA = Pattern.compile("[=@\\t\\r]|[-+](?![0-9.,|eE+-]*$)");

    @Option(names = "--config", paramLabel = "FILE", description = "The spec of train. Flags overrule it.")
    private @Nullable String config;

    @Option(
            names = "--output",
            required = true,
            paramLabel = "FILE",
            description =
                    "JSON lines if its name ends in .jsonl or .json, and otherwise CSV, with | between the elements of a list.")
    private Path output = Path.of("");

    @Option(names = "--overwrite", description = "Replace the file if it is there.")
    private boolean overwrite;

    /** No value depends on the number of workers. */
    @Mixin
    private SettingFlags flags = new SettingFlags(
            DataFiles.SETTINGS,
            JoinSettings.ALL,
            List.of(ModelSettings.MODEL, ServerSettings.WORKERS, CommandSettings.JSON));

    @Mixin
    private Terminal terminal = new Terminal();

    private long records;

    @Override
    public Integer call() throws IOException {
        Spec given =
                flags.over(config == null ? Spec.EMPTY : SpecFile.read(config)).without(List.of(OUTPUT, OVERWRITE));
        Require.that(given.has(DATA), DATA + " is missing. See: flink-ps features --help");
        Places.requireWritableFile("--output", output);
        Places.requireOutside(OUTPUT, output.toString(), DATA, given);
        Require.that(overwrite || !Files.exists(output), output + " exists. Choose another file, or pass --overwrite.");
        String name = output.toString().toLowerCase(Locale.ROOT);
        Require.that(
                !name.matches(".*\\.(parquet|gz|zst|tsv)"),
                "--output is written as plain CSV or JSON lines. Give it a name such as features.csv.");
        FeatureRecords all = new FeatureRecords(given, new Notes(terminal::say, terminal::warn));
        try (PendingFile file = new PendingFile(output).deletedOnExit()) {
            try (Writer out = new BufferedWriter(new OutputStreamWriter(file.out(), UTF_8))) {
                if (name.matches(".*\\.(jsonl?|ndjson)")) {
                    all.forEach(record -> write(jsonOf(record), out));
                } else {
                    List<String> columns = all.columns();
                    out.write(csvOf(List.copyOf(columns)) + "\n");
                    all.forEach(record -> write(
                            csvOf(columns.stream()
                                    .map(column -> record.getOrDefault(column, ""))
                                    .toList()),
                            out));
                }
            }
            file.commit();
        }
        new Report(given.is(CommandSettings.JSON)).put("records", records).print(terminal.out());
        return 0;
    }

    private void write(String line, Writer out) throws IOException {
        out.write(line);
        out.write('\n');
        records++;
    }

    private static String jsonOf(Map<String, Object> record) throws IOException {
        record.replaceAll((column, value) -> value instanceof String text
                        && NUMBER.matcher(text).matches()
                        && (text.contains(".") || !text.contains("E"))
                ? new BigDecimal(text)
                : value);
        return JSON.writeValueAsString(record);
    }

    private static String csvOf(List<Object> values) {
        return values.stream()
                .map(value -> value instanceof List<?> list ? cellOf(list) : value.toString())
                .map(text -> FORMULA.matcher(text).lookingAt() ? "'" + text : text)
                .map(text -> NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text)
                .collect(Collectors.joining(","));
    }

    /** Bars would be ambiguous beside an element that has one. */
    private static String cellOf(List<?> list) {
        return list.stream().anyMatch(element -> element.toString().contains("|"))
                ? JSON.valueToTree(list).toString()
                : list.stream().map(String::valueOf).collect(Collectors.joining("|"));
    }
}
