package dev.flinkps.cli.internal.report;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.DoubleSummaryStatistics;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** A plot of lines as inline SVG. Its texts are our own, and are not escaped. */
public record Plot(String title, String xName, List<List<Point>> lines, List<String> names) {
    private static final int LEFT = 50;
    private static final int RIGHT = 440;
    private static final int TOP = 12;
    private static final int BOTTOM = 190;
    private static final int TICKS = 5;

    /** Without names for the lines. */
    public Plot(String title, String xName, List<List<Point>> lines) {
        this(title, xName, lines, List.of());
    }

    public record Point(double x, double y) {}

    /** A range that ends on round numbers. */
    private record Axis(double least, double most, double step) {
        static Axis over(double least, double most) {
            double rough = (most > least ? most - least : Math.max(Math.abs(most), 1)) / TICKS;
            double power = Math.pow(10, Math.floor(Math.log10(rough)));
            double step = power
                    * DoubleStream.of(1, 2, 5)
                            .filter(factor -> factor * power >= rough)
                            .findFirst()
                            .orElse(10);
            double from = Math.floor(least / step) * step;
            return new Axis(from, Math.max(from + step, Math.ceil(most / step) * step), step);
        }

        double place(double value, int from, int to) {
            return from + (value - least) / (most - least) * (to - from);
        }

        DoubleStream ticks() {
            return LongStream.rangeClosed(0, Math.round((most - least) / step))
                    .mapToDouble(tick -> least + (double) tick * step);
        }
    }

    public String html() {
        List<Point> drawn = lines.stream()
                .flatMap(List::stream)
                .filter(point -> Double.isFinite(point.y))
                .toList();
        if (drawn.isEmpty()) {
            return "<section><h2>" + title + "</h2><p>Too few examples to plot.</p></section>\n";
        }
        DoubleSummaryStatistics values = drawn.stream().mapToDouble(Point::y).summaryStatistics();
        Axis x = Axis.over(
                Math.min(0, drawn.stream().mapToDouble(Point::x).min().orElseThrow()),
                drawn.stream().mapToDouble(Point::x).max().orElseThrow());
        Axis y = Axis.over(values.getMin(), values.getMax());
        Formatter svg = new Formatter(new StringBuilder(), Locale.ROOT);
        svg.format(
                "<section><h2>%s</h2><svg viewBox=\"0 0 460 230\" role=\"img\" aria-label=\"%s against %s\">",
                title, title, xName);
        y.ticks()
                .forEach(tick -> svg.format(
                        "<line x1=\"%d\" x2=\"%d\" y1=\"%3$.1f\" y2=\"%3$.1f\"/><text x=\"%4$d\" y=\"%3$.1f\" dy=\"4\" text-anchor=\"end\">%5$s</text>",
                        LEFT, RIGHT, y.place(tick, BOTTOM, TOP), LEFT - 6, shortened(tick)));
        x.ticks()
                .forEach(tick -> svg.format(
                        "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>",
                        x.place(tick, LEFT, RIGHT), BOTTOM + 18, shortened(tick)));
        svg.format("<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>", (LEFT + RIGHT) / 2, BOTTOM + 35, xName);
        for (int line = 0; line < lines.size(); line++) {
            List<Point> placed = lines.get(line).stream()
                    .filter(point -> Double.isFinite(point.y))
                    .map(point -> new Point(x.place(point.x, LEFT, RIGHT), y.place(point.y, BOTTOM, TOP)))
                    .toList();
            if (!placed.isEmpty()) {
                svg.format("<g color=\"%s\"><polyline points=\"", colourOf(line));
                placed.forEach(point -> svg.format("%.1f,%.1f ", point.x, point.y));
                svg.format(
                        "\"/><circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"/></g>",
                        placed.get(placed.size() - 1).x, placed.get(placed.size() - 1).y);
            }
        }
        svg.format("</svg>");
        for (int line = 0; line < names.size(); line++) {
            if (lines.get(line).stream().anyMatch(point -> Double.isFinite(point.y))) {
                svg.format("<small style=\"color: %s\">● %s</small> ", colourOf(line), names.get(line));
            }
        }
        return svg.format("</section>%n").toString();
    }

    /** Steps of the golden angle keep any number of hues apart. */
    public static String colourOf(int line) {
        return "hsl(" + (214 + 137 * line) % 360 + " 72% " + (44 - 12 * (line / 8 % 2)) + "%)";
    }

    private static String shortened(double value) {
        int thousands = (int) Math.max(0, Math.min(4, Math.log10(Math.abs(value)) / 3));
        return BigDecimal.valueOf(value / Math.pow(1000, thousands))
                        .setScale(5, RoundingMode.HALF_EVEN)
                        .stripTrailingZeros()
                        .toPlainString()
                + List.of("", "k", "M", "G", "T").get(thousands);
    }
}
