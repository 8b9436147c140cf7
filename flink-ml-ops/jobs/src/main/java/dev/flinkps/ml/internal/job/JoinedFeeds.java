package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ScheduleSettings.NEGATIVE_RATE;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.ON_BAD_LINE;
import static dev.flinkps.ml.settings.InputSettings.TEXT_KEYS;
import static dev.flinkps.ml.settings.JoinSettings.ALL_CLICKS;
import static dev.flinkps.ml.settings.JoinSettings.IDLE_AFTER;
import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_COLUMNS;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_FORMAT;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_ID;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_TIME;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_WAIT;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_WINDOW;
import static dev.flinkps.ml.settings.JoinSettings.OUT_OF_ORDER;
import static dev.flinkps.ml.settings.JoinSettings.REMEMBER_IDS;
import static dev.flinkps.ml.settings.JoinSettings.TIME;
import static dev.flinkps.ml.settings.OutputSettings.DEAD_LETTERS;
import static dev.flinkps.ml.spec.ColumnSettings.CATEGORICAL;
import static dev.flinkps.ml.spec.ColumnSettings.COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.DATES;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.NUMERIC;
import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.EventFeed;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.FormatChoice;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.labels.JoinedStream;
import dev.flinkps.ml.labels.LabelJoin;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Impressions, and the labels that come after them. */
record JoinedFeeds(Spec spec) implements StreamInput {
    static final String NAME = "join";

    private static final int CLICKS_TO_DOUBT = 100;
    private static final Map<String, String> KEYS_AS_TEXT =
            Map.of("key.deserializer", "org.apache.kafka.common.serialization.StringDeserializer");

    static void check(Spec spec) throws IOException, InterruptedException {
        if (!Feeds.areIn(spec)) {

            return;
        }
        Require.that(!Feeds.in(spec).isEmpty(), "A head with a window needs its labels.");
        for (Spec feed : Feeds.in(spec)) {
            checkFeed(feed);
        }
    }

    private static void checkFeed(Spec spec) throws IOException, InterruptedException {
        String labels = spec.get(LABELS);
        ModelKind kind = spec.get(MODEL);
        Require.that(
                kind.isBinary() || (kind.isRegression() && !kind.takesRatings()),
                "`labels` is for clicks or amounts, and not for `model` " + kind.id() + ".");
        Places.requireOutside(LABELS, labels, DATA, spec);
        if (KafkaTopic.isNamedBy(labels)) {
            Places.topic(spec, labels).requireExists();
        } else if (!ArrivingRecords.end(spec)) {
            Places.requireFolder(labels, "`data` keeps arriving, so `labels` must be a topic or a folder to watch");
        }
    }

    /** The time of an event is no feature, unless the user has given it a kind. */
    RecordFormat withoutTime(RecordFormat impressions) {
        Spec columns = impressions.spec();
        if (!spec.has(TIME)
                || !impressions.isTable()
                || Stream.of(IGNORE, DATES, NUMERIC, CATEGORICAL)
                        .flatMap(setting -> columns.find(setting).orElse(List.of()).stream())
                        .anyMatch(name -> name.strip().equalsIgnoreCase(spec.get(TIME)))) {
            return impressions;
        }
        return impressions.with(
                "ignore", columns.text(IGNORE).map(others -> others + ",").orElse("") + spec.get(TIME));
    }

    @Override
    public RecordFormat withSchema(RecordFormat given, Consumer<String> warnings) throws IOException {
        return impressions(given).withSchema(warnings).format();
    }

    @Override
    public List<SparseExample> firstExamples(RecordFormat format) throws IOException {
        return firstExamples(format, format);
    }

    /** Refuses feeds whose first examples show that they were misread. The second format has the label's settings. */
    List<SparseExample> firstExamples(RecordFormat format, RecordFormat labelled) throws IOException {
        List<SparseExample> first = join().firstExamples(impressions(format), labels(labelled));
        Require.that(
                first.isEmpty() || first.stream().anyMatch(example -> example.size() > 0),
                "The records of `data` have nothing to learn from besides their id and time. It takes the impressions, and `labels` the clicks.");
        Require.that(
                spec.is(ALL_CLICKS)
                        || first.size() < CLICKS_TO_DOUBT
                        || first.stream().anyMatch(example -> example.label() != 1),
                "Each of the first " + first.size()
                        + " impressions has a click. If `labels` also reports those without one, name its column with `label`. Otherwise pass `all-clicks`.");
        return first;
    }

    @Override
    public Opened open(StreamExecutionEnvironment env, RecordFormat format, Spec settled, FeatureStream.Tables tables)
            throws IOException {
        JoinedFeeds feeds = new JoinedFeeds(settled);
        EventFeed.Events<SparseExample> shown = feeds.shown(env, feeds.impressions(format), tables);
        JoinedStream joined = join().keepingNegatives(settled.get(NEGATIVE_RATE))
                .join(NAME, shown.events(), feeds.labels(format), List.of(shown.deadLetters()));
        return new Opened(joined.stream(), Map.of("", joined));
    }

    /** The impressions as joins take them, with any features from events. */
    EventFeed.Events<SparseExample> shown(
            StreamExecutionEnvironment env, EventFeed impressions, FeatureStream.Tables tables) throws IOException {
        if (!spec.has(FEATURES)) {
            return LabelJoin.impressionsOf(env, NAME, impressions);
        }
        FeatureStream featured = FeatureFeeds.open(env, NAME + "/impressions", impressions, spec, tables);
        return new EventFeed.Events<>(LabelJoin.forJoins(featured.examples()), featured.deadLetters());
    }

    LabelJoin join() {
        LabelJoin join = LabelJoin.within(spec.get(LABEL_WINDOW)).waitingAtMost(spec.get(LABEL_WAIT));
        return spec.find(REMEMBER_IDS).map(join::remembering).orElse(join);
    }

    EventFeed impressions(RecordFormat format) {
        return timed(feed(spec.get(DATA), format), spec.find(TIME));
    }

    EventFeed labels(RecordFormat impressions) throws IOException {
        String location = spec.get(LABELS);
        boolean likeCsv = spec.has(LABEL_COLUMNS)
                || (!KafkaTopic.isNamedBy(location)
                        && impressions.spec().get(FORMAT).equals("csv"));
        boolean likeImpressions =
                KafkaTopic.isNamedBy(location) && impressions.unwrap().isJson();
        String name = spec.has(LABEL_FORMAT)
                ? spec.get(LABEL_FORMAT)
                : FormatChoice.byName(location)
                        .orElse(
                                likeCsv
                                        ? "csv"
                                        : likeImpressions ? impressions.spec().get(FORMAT) : "json");
        Require.that(
                LABEL_FORMAT.type().choices().contains(name),
                "`labels` must be a table, such as json, csv or parquet. Say which with `label-format`.");
        Spec columns = impressions.spec().only(List.of(ID, LABEL, POSITIVE)).with(FORMAT, name);
        columns = spec.has(LABEL_ID) ? columns.with(ID, spec.get(LABEL_ID)) : columns;
        columns = spec.has(LABEL_COLUMNS) ? columns.with(COLUMNS, spec.get(LABEL_COLUMNS)) : columns;
        EventFeed feed = feed(location, RecordFormat.of(columns).withLabels(impressions.labels()));
        return timed(
                spec.is(ALL_CLICKS) ? feed.allClicks() : feed,
                spec.find(LABEL_TIME).or(() -> spec.find(TIME)));
    }

    /** It ends if the data does. */
    private EventFeed feed(String location, RecordFormat format) {
        if (KafkaTopic.isNamedBy(location)) {
            KafkaTopic topic = Places.topic(spec, location);
            return EventFeed.ofTopic(spec.is(TEXT_KEYS) ? topic.with(KEYS_AS_TEXT) : topic, format)
                    .withSettings(ArrivingRecords.ofTopic(spec, location));
        }
        EventFeed files = (ArrivingRecords.end(spec)
                        ? EventFeed.ofFiles(location, format)
                        : EventFeed.ofFolder(location, format, ArrivingRecords.POLL_FOLDER))
                .withSettings(ArrivingRecords.bounds(spec));
        return spec.get(ON_BAD_LINE).equals("skip") || spec.has(DEAD_LETTERS) ? files.skippingBadLines() : files;
    }

    private EventFeed timed(EventFeed plain, Optional<String> column) {
        EventFeed feed = column.map(plain::withTime).orElse(plain).withIdleAfter(spec.get(IDLE_AFTER));
        return spec.find(OUT_OF_ORDER)
                .map(lag -> feed.withOutOfOrder(lag).inOrder())
                .orElseGet(() -> feed.withOutOfOrder(spec.get(LABEL_WINDOW).dividedBy(4)));
    }
}
