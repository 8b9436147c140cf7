package dev.flinkps.cli.internal.progress;

import static java.util.Objects.requireNonNull;

import dev.flinkps.cli.internal.report.HtmlPage;
import dev.flinkps.cli.internal.report.Plot;
import dev.flinkps.cli.internal.report.TestFindings;
import dev.flinkps.metric.Metrics;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ModelSettings;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.learn.ScoreWindow;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.VersionInfo;
import dev.flinkps.publish.VersionTally;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One HTML file about a run, with no script and nothing to fetch. */
public final class TrainingReport {
    private static final Duration RENEW_EVERY = Duration.ofSeconds(10);

    private static final int RATE_POINTS = 100;
    private static final long SHORTEST_RATE_MILLIS = 100;

    private final Path file;
    private final String source;
    private final Spec spec;
    private final List<String> versionFolders;

    private long writtenNanos = System.nanoTime();
    private JobView.@Nullable Status last;

    /** By the name of each of several heads, or under the empty name. */
    private Map<String, TestFindings> tests = Map.of();

    public TrainingReport(Path file, String source, Spec spec, List<String> versionFolders) {
        this.versionFolders = versionFolders;
        this.file = file.toAbsolutePath();
        this.source = source;
        this.spec = spec;
    }

    void writeIfDue(JobView.Status status) throws IOException {
        if (System.nanoTime() - writtenNanos >= RENEW_EVERY.toNanos()) {
            write(status);
        }
    }

    void write(JobView.Status status) throws IOException {
        writtenNanos = System.nanoTime();
        last = status;
        HtmlPage.write(file, "Training on " + source, html(status));
    }

    /** Writes the report once more, when training has ended. */
    public void add(Map<String, TestFindings> findings) throws IOException {
        tests = findings;
        if (last != null) {
            write(last);
        }
    }

    private String unknownValues() {
        return tests.values().stream()
                .findAny()
                .map(TestFindings::unknown)
                .filter(shares -> !shares.isEmpty())
                .map(shares -> shares.entrySet().stream()
                        .map(share -> String.format(
                                Locale.ROOT,
                                "<tr><th>%s<td>%.1f%%",
                                HtmlPage.escaped(share.getKey()),
                                100 * share.getValue()))
                        .collect(Collectors.joining(
                                "", "<h2>Values in the test that the model does not know</h2><table>", "</table>\n")))
                .orElse("");
    }

    private String versions(VersionTally versions) {
        if (versions.passed() + versions.heldBack() == 0) {
            return "";
        }
        List<VersionInfo> held = versions.recentHeldBack();
        return "<h2>Versions that were held back</h2><p>"
                + (held.isEmpty()
                        ? "None"
                        : held.stream()
                                .map(version -> String.valueOf(version.number()))
                                .collect(Collectors.joining(", ", "By number: ", "")))
                + String.format(
                        Locale.ROOT,
                        ". In all, %,d passed and %,d were held back.",
                        versions.passed(),
                        versions.heldBack())
                + versionFolders.stream()
                        .map(folder -> " <code>flink-ps inspect " + HtmlPage.escaped(folder)
                                + "</code> lists those that are kept.")
                        .collect(Collectors.joining())
                + "</p>"
                + held.stream()
                        .map(version -> "<tr><th>" + version.number() + "<td>"
                                + HtmlPage.escaped(String.join("; ", version.reasons())))
                        .collect(Collectors.joining("", "<table>", "</table>\n"));
    }

    private String html(JobView.Status status) throws IOException {
        Metrics metrics = status.progress().metrics();
        ModelShape shape = new ModelShape(spec);
        String plots = status.heads().isEmpty()
                ? plots("", shape.kind(), status)
                : shape.liveHeads().stream()
                        .map(head -> "<h1>Head " + HtmlPage.escaped(head.name()) + "</h1>\n"
                                + plots(
                                        head.name(),
                                        shape.kindOf(head),
                                        requireNonNull(status.heads().get(head.name()))))
                        .collect(Collectors.joining());
        return "<dl>"
                + figure("Examples", "%,.0f", (double) status.progress().examples())
                + figure("Progressive loss", "%.4f", metrics.mean(Learner.LOSS))
                + figure("Progressive accuracy", "%.4f", metrics.mean(Learner.ACCURACY))
                + (status.deadLetters() == 0 ? "" : figure("Dead letters", "%,.0f", (double) status.deadLetters()))
                + "</dl>\n" + HealthSection.html(status, shape, versionFolders) + plots + unknownValues()
                + versions(status.versions()) + "<p><code>"
                + HtmlPage.escaped(
                        spec.only(ModelSettings.ALL).over(spec.only(ScheduleSettings.ALL)).texts().entrySet().stream()
                                .map(option -> "--" + option.getKey() + " " + option.getValue())
                                .collect(Collectors.joining(" ")))
                + "</code></p>\n";
    }

    private String plots(String head, ModelKind kind, JobView.Status status) {
        List<ScoreWindow> windows = status.windows();
        return "<main>" + plot("Loss", windows, ScoreWindow::loss)
                + new QualityPlots(head, kind, status, Optional.ofNullable(tests.get(head))).html()
                + plot("AUC", windows, ScoreWindow::auc) + plot("Accuracy", windows, ScoreWindow::accuracy)
                + new Plot("Labelled examples a second", "labelled examples", List.of(rates(windows))).html()
                + "</main>\n<p>Each example was scored before it was learned."
                + (windows.isEmpty()
                        ? ""
                        : String.format(
                                Locale.ROOT,
                                " A point covers %,d of them.",
                                windows.get(0).size()))
                + "</p>\n";
    }

    private static String figure(String name, String format, double value) {
        return "<div><dt>" + name + "<dd>"
                + (Double.isFinite(value) ? String.format(Locale.ROOT, format, value) : "none") + "</div>";
    }

    private static String plot(String title, List<ScoreWindow> windows, ToDoubleFunction<ScoreWindow> value) {
        if (!windows.isEmpty() && windows.stream().mapToDouble(value).allMatch(Double::isNaN)) {
            return "";
        }
        return new Plot(
                        title,
                        "labelled examples",
                        List.of(windows.stream()
                                .map(window -> new Plot.Point((double) window.examples(), value.applyAsDouble(window)))
                                .toList()))
                .html();
    }

    /** One batch can end many windows at once, so rates are taken over longer spans. */
    private static List<Plot.Point> rates(List<ScoreWindow> windows) {
        List<Plot.Point> points = new ArrayList<>();
        for (int from = 0, to = 1; to < windows.size(); to++) {
            long millis = windows.get(to).endMillis() - windows.get(from).endMillis();
            long all =
                    windows.get(windows.size() - 1).endMillis() - windows.get(0).endMillis();
            if (millis >= Math.max(SHORTEST_RATE_MILLIS, all / RATE_POINTS)
                    || (millis > 0 && points.isEmpty() && to == windows.size() - 1)) {
                points.add(new Plot.Point(
                        (double) windows.get(to).examples(),
                        1e3
                                * (double) (windows.get(to).examples()
                                        - windows.get(from).examples())
                                / (double) millis));
                from = to;
            }
        }
        return points;
    }
}
