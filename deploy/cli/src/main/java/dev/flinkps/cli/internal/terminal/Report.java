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

    public Report() {}

    public Report(boolean json) {
        this.json = json;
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
        if (json) {
            out.println(new ObjectMapper().writeValueAsString(fields));
            return;
        }
        fields.forEach((field, value) -> {
            List<?> lines = value instanceof List<?> list ? list : List.of(value);
            lines.forEach(line -> out.printf(
                    Locale.ROOT,
                    "%-22s %s%n",
                    field,
                    line instanceof Double number
                            ? String.format(Locale.ROOT, "%.4f", number)
                            : Terminal.printable(line.toString())));
        });
    }
}
