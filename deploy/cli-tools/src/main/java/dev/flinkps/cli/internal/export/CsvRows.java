package dev.flinkps.cli.internal.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;

/** Rows as CSV, which a spreadsheet can open. */
final class CsvRows implements RowFile {
    /** A spreadsheet would run a cell that starts so, with or without quotes around it. */
    private static final Pattern FORMULA = Pattern.compile("\\s*[-=+@'\\t\\r]");

    private final Writer out;

    CsvRows(OutputStream file, List<String> valueColumns) throws IOException {
        out = new BufferedWriter(new OutputStreamWriter(file, UTF_8));
        // By this mark a spreadsheet knows UTF-8.
        out.write("\uFEFFtable,key,name," + String.join(",", valueColumns) + "\n");
    }

    @Override
    public void add(String table, long key, String name, float[] values) throws IOException {
        String text = FORMULA.matcher(name).lookingAt() ? "'" + name : name;
        out.write(table + "," + key + ",\"" + text.replace("\"", "\"\"") + "\"");
        for (float value : values) {
            out.write("," + value);
        }
        out.write('\n');
    }

    @Override
    public void finish() throws IOException {
        out.flush();
    }
}
