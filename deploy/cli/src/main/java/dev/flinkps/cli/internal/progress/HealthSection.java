package dev.flinkps.cli.internal.progress;

import static java.util.Objects.requireNonNull;

import dev.flinkps.cli.internal.report.HtmlPage;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.RateWindow;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** The part of a report that has what the alerts watch. */
final class HealthSection {
    /** A single point has too few clicks to say much. */
    private static final int POINTS_FOR_A_RATE = 10;

    private HealthSection() {}

    static String html(JobView.Status status, ModelShape shape, List<String> versionFolders) throws IOException {
        List<String> rows = new ArrayList<>();
        if (status.heads().isEmpty()) {
            addRate("", shape.kind(), status, rows);
        }
        shape.liveHeads().stream()
                .filter(head -> status.heads().containsKey(head.name()))
                .forEach(head -> addRate(
                        " of " + head.name(),
                        shape.kindOf(head),
                        requireNonNull(status.heads().get(head.name())),
                        rows));
        for (String folder : versionFolders) {
            servedCut(folder)
                    .ifPresent(cut -> rows.add(row(
                            "Age of the served version",
                            Math.max(0, Duration.between(cut, Instant.now()).toSeconds())
                                    + " s, when this was written")));
        }
        status.health()
                .newColumns()
                .forEach((column, records) ->
                        rows.add(row("New column " + column, String.format(Locale.ROOT, "in %,d records", records))));
        status.health()
                .leftOut()
                .forEach((name, records) -> rows.add(row(name, String.format(Locale.ROOT, "%,d", records))));
        String columns = status.health().columns().stream()
                .map(column -> row(
                        column.column(),
                        percent(column.missing()) + (column.hasVanished() ? " <strong>(vanished)</strong>" : "")
                                + "<td>" + percent(column.usuallyMissing()) + "<td>" + percent(column.unknown())))
                .collect(Collectors.joining());
        return rows.isEmpty() && columns.isEmpty()
                ? ""
                : "<h2>Health</h2><table>" + String.join("", rows) + "</table>\n"
                        + (columns.isEmpty()
                                ? ""
                                : "<table><tr><th>Column, in the latest examples<th>Missing<th>Missing at first<th>Unknown values"
                                        + columns + "</table>\n");
    }

    private static Optional<Instant> servedCut(String folder) throws IOException {
        try {
            OptionalLong served = Models.servedVersion(folder);
            return Models.history(folder).stream()
                    .filter(version -> served.equals(OptionalLong.of(version.number())))
                    .filter(version -> version.cutMillis() > 0)
                    .findAny()
                    .map(version -> Instant.ofEpochMilli(version.cutMillis()));
        } catch (BadInputException e) {
            // The job has just removed that version, or will report the damage itself.
            return Optional.empty();
        }
    }

    private static void addRate(String ofHead, ModelKind kind, JobView.Status status, List<String> rows) {
        List<RateWindow> latest = status.rates()
                .subList(
                        Math.max(0, status.rates().size() - POINTS_FOR_A_RATE),
                        status.rates().size());
        double ratio = latest.stream()
                        .mapToDouble(rate -> rate.predicted() * rate.size())
                        .sum()
                / latest.stream()
                        .mapToDouble(rate -> rate.actual() * rate.size())
                        .sum();
        if (Double.isFinite(ratio) && (kind.predictsClicks() || kind.isRegression())) {
            rows.add(row("Predicted over actual rate" + ofHead, String.format(Locale.ROOT, "%.3f", ratio)));
        }
    }

    private static String row(String name, String cells) {
        return "<tr><th>" + HtmlPage.escaped(name) + "<td>" + cells;
    }

    private static String percent(double share) {
        return Double.isNaN(share) ? "" : String.format(Locale.ROOT, "%.1f%%", 100 * share);
    }
}
