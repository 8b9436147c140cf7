package dev.flinkps.cli.internal.terminal;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Option;

/** A command's results: a line for each, or one JSON object. */
public final class Report {
    @Option(names = "--json", order = 1, description = "Print the results as one JSON object.")
    private boolean json;

    private final Map<String, Object> fields = new LinkedHashMap<>();

    private final Map<String, Report> heads = new LinkedHashMap<>();

    public Report() {}

    public Report(boolean json) {
        this.json = json;
    }

    /** The results of one of several heads. In JSON they are an object under "heads", and as lines their names start with the head's. */
    public Report head(String name) {
        return heads.computeIfAbsent(name, unused -> new Report(json));
    }

    public boolean isJson() {
        return json;
    }

    /** Leaves out a number that is not finite, such as the AUC of one class. */
    public Report put(String field, Object value) {
        if (!(value instanceof Double number) || Double.isFinite(number)) {
            fields.put(field, value);
        }
        return this;
    }

    public void print(PrintWriter out) throws IOException {
        Map<String, Object> all = new LinkedHashMap<>(fields);
        if (json) {
            Map<String, Object> byHead = new LinkedHashMap<>();
            heads.forEach((name, head) -> byHead.put(name, head.fields));
            if (!byHead.isEmpty()) {
                all.put("heads", byHead);
            }
            out.println(new ObjectMapper().writeValueAsString(all));
            return;
        }
        heads.forEach((name, head) ->
                head.fields.forEach((field, value) -> all.put(Terminal.printable(name) + "." + field, value)));
        int width = Math.max(
                22,
                heads.isEmpty()
                        ? 0
                        : all.keySet().stream().mapToInt(String::length).max().orElse(0));
        all.forEach((field, value) -> {
            List<?> lines = value instanceof List<?> list ? list : List.of(value);
            lines.forEach(line -> out.printf(
                    Locale.ROOT,
                    "%s %s%n",
                    field + " ".repeat(Math.max(0, width - field.length())),
                    line instanceof Double number
                            ? String.format(Locale.ROOT, "%.4f", number)
                            : Terminal.printable(line.toString())));
        });
    }
}
