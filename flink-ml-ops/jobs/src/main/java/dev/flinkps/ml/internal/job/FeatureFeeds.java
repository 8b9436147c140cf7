package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.JoinSettings.IDLE_AFTER;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_WINDOW;
import static dev.flinkps.ml.settings.JoinSettings.OUT_OF_ORDER;
import static dev.flinkps.ml.settings.JoinSettings.REMEMBER_IDS;
import static dev.flinkps.ml.spec.ColumnSettings.HEADS;
import static dev.flinkps.ml.spec.ColumnSettings.STEP;

import dev.flinkps.ml.data.EventFeed;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.roll.IdRules;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The feeds from which a spec's features are computed. */
final class FeatureFeeds {
    private static final int WINDOWS_REMEMBERED = 10;
    private static final Duration LEAST_DISORDER = Duration.ofSeconds(1);

    private FeatureFeeds() {}

    static IdRules rulesOf(Spec spec) {
        List<Long> windows = (!Feeds.areIn(spec)
                        ? List.<Spec>of()
                        : spec.has(HEADS)
                                ? spec.get(HEADS).stream()
                                        .map(head -> Feeds.ofHead(spec, head.name()))
                                        .toList()
                                : List.of(spec))
                .stream().map(feed -> feed.get(LABEL_WINDOW).toMillis()).toList();
        long longest = windows.isEmpty() ? spec.get(LABEL_WINDOW).toMillis() : Collections.max(windows);
        return new IdRules(
                windows, spec.find(REMEMBER_IDS).map(Duration::toMillis).orElse(WINDOWS_REMEMBERED * longest));
    }

    /** By the number of each head that has one. */
    static Map<Integer, EventFeed> labelsOf(Spec spec, RecordFormat format) throws IOException {
        return !Feeds.areIn(spec)
                ? Map.of()
                : spec.has(HEADS)
                        ? new HeadFeeds(spec).labels(format)
                        : Map.of(0, new JoinedFeeds(spec).labels(format));
    }

    /** The name starts the uids of the records' source. */
    static FeatureStream open(
            StreamExecutionEnvironment env, String name, EventFeed records, Spec spec, FeatureStream.Tables tables)
            throws IOException {
        Map<Integer, EventFeed> labels = new TreeMap<>(labelsOf(spec, records.format()));
        labels.replaceAll((head, feed) -> timed(feed, spec));
        return FeatureStream.of(env, name, timed(records, spec), labels, rulesOf(spec), tables);
    }

    /** Features wait for stragglers by their step, and not by a window of labels, which may be days long. */
    private static EventFeed timed(EventFeed feed, Spec spec) {
        EventFeed patient = feed.withIdleAfter(spec.get(IDLE_AFTER));
        return spec.find(OUT_OF_ORDER)
                .map(lag -> patient.withOutOfOrder(lag).inOrder())
                .orElseGet(() -> patient.withOutOfOrder(
                        Collections.max(List.of(LEAST_DISORDER, spec.get(STEP).dividedBy(4)))));
    }
}
