package dev.flinkps.cli.internal.train;

import static java.util.Objects.requireNonNull;

import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.internal.files.Locations;
import dev.flinkps.ml.data.EventFeed;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.labels.LabelJoin;
import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where {@code train} finds labels that come after their impressions. */
final class LabelOptions {
    private static final int CLICKS_TO_DOUBT = 100;

    @Option(
            names = "--labels",
            paramLabel = "PATH|TOPIC",
            description = "Join the impressions in --data with these clicks, by --id and in event time.")
    private @Nullable String location;

    @Option(
            names = "--time",
            paramLabel = "COLUMN",
            description =
                    "When an impression or a click happened: ISO 8601, or seconds or milliseconds since 1970 (default: Kafka's timestamps). It is a feature only if --dates names it too.")
    private @Nullable String time;

    @Option(
            names = "--label-window",
            paramLabel = "TIME",
            description = "How long after its impression a click counts (default: 30m).")
    private @Nullable Duration window;

    @Option(
            names = "--label-format",
            paramLabel = "NAME",
            description =
                    "json, csv or parquet. By default the first file's name or first line decides; otherwise it is csv with --label-columns, and else json.")
    private @Nullable String format;

    @Option(
            names = "--label-columns",
            paramLabel = "A,B,...",
            description = "The names of the columns of --labels, for CSV without a header.")
    private @Nullable String columns;

    @Option(
            names = "--label-id",
            paramLabel = "COLUMN",
            description = "The impression's id in --labels (default: as --id).")
    private @Nullable String labelId;

    @Option(names = "--label-time", paramLabel = "COLUMN", description = "The time in --labels (default: as --time).")
    private @Nullable String labelTime;

    @Option(
            names = "--all-clicks",
            description = "Each record in --labels is a click, even if a column looks like a label.")
    private boolean allClicks;

    @Option(
            names = "--out-of-order",
            paramLabel = "TIME",
            description =
                    "How far a record's time may lie behind those before it. By default it is a quarter of the window, and the backlog of files or of --until-end may have any order.")
    private @Nullable Duration outOfOrder;

    @Option(
            names = "--idle-after",
            paramLabel = "TIME",
            description =
                    "After so long without a record, a partition no longer holds the others back, unless it has had a steady flow (default: 30s).")
    private @Nullable Duration idleAfter;

    @Option(
            names = "--label-wait",
            paramLabel = "TIME",
            description =
                    "How long impressions wait for a silent label feed, before they become dead letters (default: 1h).")
    private @Nullable Duration longestWait;

    @Option(
            names = "--remember-ids",
            paramLabel = "TIME",
            description =
                    "How long after its impression a repeat or a late click is recognized (default: ten windows).")
    private @Nullable Duration memory;

    boolean isOn() {
        return location != null;
    }

    String location() {
        return requireNonNull(location);
    }

    Duration window() {
        return window == null ? Duration.ofMinutes(30) : window;
    }

    Duration longestWait() {
        return longestWait == null ? Duration.ofHours(1) : longestWait;
    }

    void check(String data, StreamOptions stream, ModelKind kind) throws IOException, InterruptedException {
        if (location == null) {
            Require.that(
                    Stream.of(
                                            time,
                                            window,
                                            format,
                                            columns,
                                            labelId,
                                            labelTime,
                                            outOfOrder,
                                            idleAfter,
                                            longestWait,
                                            memory)
                                    .allMatch(Objects::isNull)
                            && !allClicks,
                    "--time, --label-window and the other options of a join need --labels.");
            return;
        }
        Require.that(
                kind.isBinary() || (kind.isRegression() && kind != ModelKind.MF),
                "--labels is for clicks or amounts, and not for --model " + kind.id() + ".");
        StreamOptions.requireOutside("--labels", location, data);
        if (KafkaTopic.isNamedBy(location)) {
            stream.topic(location).requireExists();
        } else if (!stream.ends(data)) {
            Locations.local(location)
                    .ifPresent(folder -> Require.that(
                            Files.isDirectory(folder),
                            "--data keeps arriving, so --labels must be a topic or a folder to watch, which " + location
                                    + " is not."));
        }
    }

    /** The time of an event is no feature, unless the user has given it a kind. */
    RecordFormat withoutTime(RecordFormat impressions) {
        Map<String, String> settings = impressions.settings();
        if (time == null
                || !impressions.isTable()
                || Stream.of("ignore", "dates", "numeric", "categorical")
                        .flatMap(setting ->
                                Stream.of(settings.getOrDefault(setting, "").split(",", -1)))
                        .anyMatch(name -> name.strip().equalsIgnoreCase(time))) {
            return impressions;
        }
        return impressions.with("ignore", settings.containsKey("ignore") ? settings.get("ignore") + "," + time : time);
    }

    LabelJoin join() {
        LabelJoin join = LabelJoin.within(window()).waitingAtMost(longestWait());
        return memory == null ? join : join.remembering(memory);
    }

    EventFeed impressions(DataOptions data, StreamOptions stream, RecordFormat impressions, float largest) {
        return timed(stream.feed(data, data.path, impressions, largest), time);
    }

    EventFeed labels(DataOptions data, StreamOptions stream, RecordFormat impressions, float largest)
            throws IOException {
        Map<String, String> settings = new TreeMap<>(impressions.settings());
        settings.keySet().retainAll(Set.of("id", "label", "positive"));
        Optional<String> byName =
                KafkaTopic.isNamedBy(location()) ? Optional.empty() : ExampleFiles.formatAt(location());
        settings.put(
                "format",
                format != null
                        ? format
                        : byName.orElse(
                                columns != null
                                                || (!KafkaTopic.isNamedBy(location())
                                                        && "csv"
                                                                .equals(impressions
                                                                        .settings()
                                                                        .get("format")))
                                        ? "csv"
                                        : "json"));
        Require.that(
                Set.of("json", "csv", "parquet").contains(settings.get("format")),
                "--labels must be json, csv or parquet. Say which with --label-format.");
        Optional.ofNullable(labelId).ifPresent(column -> settings.put("id", column));
        Optional.ofNullable(columns).ifPresent(names -> settings.put("columns", names));
        RecordFormat records = RecordFormat.of(settings).withLabels(impressions.labels());
        EventFeed feed = stream.feed(data, location(), records, largest);
        return timed(allClicks ? feed.allClicks() : feed, labelTime != null ? labelTime : time);
    }

    /** Refuses feeds whose first examples show that they were misread. */
    List<SparseExample> checked(List<SparseExample> first) {
        Require.that(
                first.isEmpty() || first.stream().anyMatch(example -> example.size() > 0),
                "The records of --data have nothing to learn from besides their id and time. It takes the impressions, and --labels the clicks.");
        Require.that(
                allClicks || first.size() < CLICKS_TO_DOUBT || first.stream().anyMatch(example -> example.label() != 1),
                "Each of the first " + first.size()
                        + " impressions has a click. If --labels also reports those without one, name its column with --label. Otherwise pass --all-clicks.");
        return first;
    }

    private EventFeed timed(EventFeed plain, @Nullable String column) {
        EventFeed feed = column == null ? plain : plain.withTime(column);
        feed = idleAfter == null ? feed : feed.withIdleAfter(idleAfter);
        return outOfOrder == null
                ? feed.withOutOfOrder(window().dividedBy(4))
                : feed.withOutOfOrder(outOfOrder).inOrder();
    }

    /** What a resumed run may not change. */
    void addTo(Map<String, String> identity, boolean ends) throws IOException {
        identity.put("--labels", location == null ? "not given" : StreamOptions.identityOf(location, ends));
        if (location != null) {
            identity.put("--label-window", TimeUtils.formatWithHighestUnit(window()));
            identity.put("--all-clicks", allClicks ? "given" : "not given");
            identity.put("--time", time == null ? "not given" : time);
            identity.put("--label-time", labelTime == null ? "not given" : labelTime);
            identity.put("--label-id", labelId == null ? "not given" : labelId);
        }
    }
}
