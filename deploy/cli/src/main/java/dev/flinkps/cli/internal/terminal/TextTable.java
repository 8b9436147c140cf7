package dev.flinkps.cli.internal.terminal;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Rows in aligned columns: texts to the left, and numbers to the right. */
public final class TextTable {
    private final List<List<?>> rows = new ArrayList<>();

    public TextTable add(List<?> cells) {
        rows.add(cells);
        return this;
    }

    private static String textOf(Object cell) {
        return cell instanceof Double number
                ? String.format(Locale.ROOT, "%.4f", number)
                : Terminal.printable(cell.toString());
    }

    public void print(PrintWriter out) {
        int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
        boolean[] numbers = new boolean[widths.length];
        for (List<?> row : rows) {
            for (int column = 0; column < row.size(); column++) {
                widths[column] =
                        Math.max(widths[column], textOf(row.get(column)).length());
                numbers[column] |= row.get(column) instanceof Number;
            }
        }
        for (List<?> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < row.size(); column++) {
                String text = textOf(row.get(column));
                String padding = " ".repeat(widths[column] - text.length());
                line.append(numbers[column] ? padding + text : text + padding).append("  ");
            }
            out.println(line.toString().stripTrailing());
        }
    }
}
