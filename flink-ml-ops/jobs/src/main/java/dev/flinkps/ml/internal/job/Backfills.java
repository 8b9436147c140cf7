package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.InputSettings.BACKFILL;
import static dev.flinkps.ml.settings.InputSettings.BACKFILL_GAP;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.FROM;
import static dev.flinkps.ml.settings.InputSettings.ON_BAD_LINE;
import static dev.flinkps.ml.settings.InputSettings.SEAMS;
import static dev.flinkps.ml.settings.JoinSettings.BACKFILL_LABELS;
import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_ID;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_TIME;
import static dev.flinkps.ml.settings.JoinSettings.OUT_OF_ORDER;
import static dev.flinkps.ml.settings.JoinSettings.TIME;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.data.Backfill;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.Seam;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.FormatChoice;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.settings.AllSettings;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.settings.OutputSettings;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Plans the backfill of each topic when a run first starts. The plans stay in its spec, since its checkpoints have positions in them. */
final class Backfills {
    /** The plans are stored with every version. */
    private static final int MOST_CHARS = 1 << 18;

    private static final Duration USUAL_DISORDER = Duration.ofMinutes(1);

    private Backfills() {}

    static void check(Spec spec) {
        if (!spec.has(BACKFILL)) {
            Require.that(
                    !spec.has(BACKFILL_GAP) && Feeds.in(spec).stream().noneMatch(feed -> feed.has(BACKFILL_LABELS)),
                    "`backfill-labels` and `backfill-gap` need `backfill`.");
            return;
        }
        Require.that(
                spec.find(DATA).filter(KafkaTopic::isNamedBy).isPresent() && !KafkaTopic.isNamedBy(spec.get(BACKFILL)),
                "`backfill` takes files that come before a topic, which is `data`.");
        Require.that(spec.has(TIME), "`backfill` needs `time`, the column that says when each record happened.");
        Require.that(!spec.has(FROM), "With `backfill`, a topic starts where the files end. Leave out `from`.");
        for (Spec feed : Feeds.in(spec)) {
            Require.that(
                    feed.has(ColumnSettings.ID) || feed.has(LABEL_ID),
                    "With `labels`, `backfill` needs `id`, since files have no keys.");
            Require.that(
                    feed.has(BACKFILL_LABELS) == KafkaTopic.isNamedBy(feed.get(LABELS)),
                    feed.has(BACKFILL_LABELS)
                            ? "`backfill-labels` takes files that come before a topic, which is `labels`."
                            : "`backfill` needs `backfill-labels` too, or its impressions would have no clicks.");
        }
    }

    /** The columns are those of the topic, since a warehouse often adds some that no live record has. Only an empty topic leaves them to the files. */
    static RecordFormat withSchema(Spec spec, StreamInput stream, RecordFormat given, Consumer<String> warnings)
            throws IOException {
        RecordFormat ofTopic = stream.withSchema(given, warnings);
        if (!spec.has(BACKFILL)
                || !given.isTable()
                || Roles.of(ofTopic.unwrap()).schema().isSampled()) {
            return ofTopic;
        }
        RecordFormat files = formatOf(spec.get(BACKFILL), given);
        Spec settled = ExampleStream.withSchema(
                        spec.get(BACKFILL),
                        Feeds.areIn(spec) ? RecordFormat.wrap(files.unwrap().withLabelsComingLater()) : files,
                        warnings)
                .spec();
        return RecordFormat.of(given.spec().only(List.of(ColumnSettings.FORMAT)).over(settled))
                .withLabels(given.labels())
                .withoutFeatureValues();
    }

    private static RecordFormat formatOf(String path, RecordFormat ofTopic) throws IOException {
        Require.that(ofTopic.isTable(), "`backfill` is for records with columns, such as JSON, Avro or CSV.");
        String own = ofTopic.spec().get(ColumnSettings.FORMAT);
        String name = FormatChoice.byName(path).orElse(ofTopic.unwrap().isJson() ? "json" : own);
        Require.that(
                RecordFormat.of(Spec.EMPTY.with(ColumnSettings.FORMAT, name)).isTable(),
                path + " must have columns as its topic has, but is " + name + ".");
        // The reader of change events also takes plain rows, and Criteo's files are often called .csv.
        return name.equals(Map.of("debezium-json", "json", "criteo", "csv").get(own))
                ? ofTopic
                : ofTopic.with("format", name);
    }

    /** The spec with its plans. A restored run has them already. */
    static Spec plan(Spec given, RecordFormat format, Origin origin, Consumer<String> decisions) throws IOException {
        if (origin.isRestore()) {
            Require.that(
                    !given.has(BACKFILL) || given.has(SEAMS),
                    "The run that is resumed began without `backfill`. Leave that out, or start a new run with `overwrite`.");
            return given;
        }
        Spec spec = given.without(List.of(SEAMS));
        if (!spec.has(BACKFILL)) {
            return spec;
        }
        Map<String, String> plans = new TreeMap<>();
        plans.put(
                nameOf(spec.get(DATA)),
                planOf(spec, spec.get(BACKFILL), spec.get(DATA), format, spec.get(TIME), decisions));
        for (Map.Entry<Spec, RecordFormat> labels : labelFormats(spec, format).entrySet()) {
            Spec feed = labels.getKey();
            if (feed.has(BACKFILL_LABELS) && !plans.containsKey(nameOf(feed.get(LABELS)))) {
                plans.put(
                        nameOf(feed.get(LABELS)),
                        planOf(
                                feed,
                                feed.get(BACKFILL_LABELS),
                                feed.get(LABELS),
                                labels.getValue(),
                                feed.find(LABEL_TIME).orElse(feed.get(TIME)),
                                decisions));
            }
        }
        return spec.with(
                SEAMS,
                plans.entrySet().stream()
                        .map(plan -> plan.getKey() + "=" + plan.getValue())
                        .toList());
    }

    private static Map<Spec, RecordFormat> labelFormats(Spec spec, RecordFormat impressions) throws IOException {
        Map<Spec, RecordFormat> formats = new LinkedHashMap<>();
        List<Spec> feeds = !Feeds.areIn(spec)
                ? List.of()
                : impressions.heads().isEmpty()
                        ? List.of(spec)
                        : impressions.heads().stream()
                                .map(head -> Feeds.ofHead(spec, head.name()))
                                .toList();
        for (Spec feed : feeds) {
            formats.put(feed, new JoinedFeeds(feed).labels(impressions).format());
        }
        return formats;
    }

    private static String nameOf(String topic) {
        return KafkaTopic.parse(topic).name();
    }

    private static String planOf(
            Spec spec, String path, String topic, RecordFormat format, String time, Consumer<String> decisions)
            throws IOException {
        Backfill plan = Backfill.plan(
                Locations.absolute(path),
                formatOf(path, format).spec().get(ColumnSettings.FORMAT),
                Places.topic(spec, topic),
                format,
                new Backfill.Rules(
                        time,
                        Feeds.areIn(spec),
                        spec.find(OUT_OF_ORDER).orElse(USUAL_DISORDER),
                        spec.find(BACKFILL_GAP).orElse(null),
                        spec.get(ON_BAD_LINE).equals("skip") || spec.has(OutputSettings.DEAD_LETTERS)));
        String seam = plan.seam().toText();
        Require.that(
                seam.length() <= MOST_CHARS,
                path
                        + " lacks too many of the records that its topic has for the same time. Export them all, or end the files where the topic starts.");
        decisions.accept("After " + path + ", the topic " + nameOf(topic) + " goes on from "
                + Instant.ofEpochMilli(plan.seam().time()) + ", at the offsets "
                + Arrays.toString(plan.seam().starts()) + ".");
        return plan.formatName() + " " + seam + " " + plan.path();
    }

    /** That of the topic at this location, if it has one. */
    static Optional<Backfill> of(Spec spec, String location) {
        return Optional.ofNullable(
                        KafkaTopic.isNamedBy(location)
                                ? AllSettings.entries(spec, SEAMS).get(nameOf(location))
                                : null)
                .map(text -> {
                    String[] parts = text.split(" ", 3);
                    try {
                        return new Backfill(parts[2], parts[0], Seam.ofText(parts[1]));
                    } catch (IOException e) {
                        throw new BadInputException("The checkpoint's backfill is damaged.", e);
                    }
                });
    }
}
