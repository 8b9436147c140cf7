package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_WINDOW;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.HEADS;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.EventFeed;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.labels.JoinedStream;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Impressions, and a feed of labels for each head. The impressions are read once, and each head has a join of its own. So an impression becomes one
 * example for each head, as soon as that head's window has ended, with the other heads masked.
 */
record HeadFeeds(Spec spec) implements StreamInput {
    private static final String NAME = JoinedFeeds.NAME;

    private List<HeadSpec> heads() {
        return spec.get(HEADS);
    }

    private List<HeadSpec> live() {
        return new ModelShape(spec).liveHeads();
    }

    private JoinedFeeds feedsOf(HeadSpec head) {
        return new JoinedFeeds(Feeds.ofHead(spec, head.name()));
    }

    /** The shortest window says how far the impressions may be out of order. */
    private EventFeed impressions(RecordFormat format) {
        return live().stream()
                .map(this::feedsOf)
                .min(Comparator.comparing(feeds -> feeds.spec().get(LABEL_WINDOW)))
                .orElseThrow()
                .impressions(format);
    }

    /** By the heads' numbers. */
    Map<Integer, EventFeed> labels(RecordFormat impressions) throws IOException {
        Map<Integer, EventFeed> feeds = new TreeMap<>();
        for (HeadSpec head : live()) {
            feeds.put(heads().indexOf(head), feedsOf(head).labels(formatOf(head, impressions)));
        }
        return feeds;
    }

    /** What a head's feed is read by. Each record of a feed that has only a binary head may be a click, without any column for it. */
    private RecordFormat formatOf(HeadSpec head, RecordFormat impressions) {
        String location = feedsOf(head).spec().get(LABELS);
        boolean shared = live().stream()
                        .filter(other -> feedsOf(other).spec().get(LABELS).equals(location))
                        .count()
                > 1;
        boolean binary = head.kind().equals(Optional.of(HeadSpec.Kind.BINARY));
        Spec own = impressions.spec().only(List.of(FORMAT, ID));
        own = head.entries().containsKey("label") || shared || !binary ? own.with(LABEL, head.label()) : own;
        own = head.positive().isPresent() ? own.with(POSITIVE, head.positive().get()) : own;
        return RecordFormat.of(own).withLabels(binary ? Labels.BINARY : Labels.NUMBER);
    }

    @Override
    public RecordFormat withSchema(RecordFormat given, Consumer<String> warnings) throws IOException {
        return impressions(given).withSchema(warnings).format();
    }

    @Override
    public List<SparseExample> firstExamples(RecordFormat format) throws IOException {
        List<SparseExample> all = new ArrayList<>();
        for (HeadSpec head : live()) {
            int number = heads().indexOf(head);
            try {
                feedsOf(head).firstExamples(format, formatOf(head, format)).stream()
                        .map(new Masking(number, heads().size())::map)
                        .forEach(all::add);
            } catch (BadInputException e) {
                throw new BadInputException("Head \"" + head.name() + "\": " + e.getMessage(), e);
            }
        }
        return all;
    }

    @Override
    public Opened open(StreamExecutionEnvironment env, RecordFormat format, Spec settled, FeatureStream.Tables tables)
            throws IOException {
        HeadFeeds feeds = new HeadFeeds(settled);
        EventFeed.Events<SparseExample> shown = new JoinedFeeds(settled).shown(env, feeds.impressions(format), tables);
        Map<String, JoinedStream> joins = new LinkedHashMap<>();
        DataStream<SparseExample> examples = null;
        DataStream<DeadLetter> letters = shown.deadLetters();
        for (HeadSpec head : live()) {
            String name = NAME + "/head/" + head.name();
            JoinedFeeds own = feeds.feedsOf(head);
            JoinedStream joined = own.join().join(name, shown.events(), own.labels(formatOf(head, format)));
            DataStream<SparseExample> masked = joined.stream()
                    .examples()
                    .map(new Masking(heads().indexOf(head), heads().size()))
                    .name("mask all but " + head.name())
                    .uid(name + "/mask");
            examples = examples == null ? masked : examples.union(masked);
            letters = letters.union(joined.stream()
                    .deadLetters()
                    .map(new NamingHead(head.name()))
                    .name("name " + head.name())
                    .uid(name + "/name"));
            joins.put(head.name(), joined);
        }
        return new Opened(ExampleStream.of(NAME, requireNonNull(examples), letters), joins);
    }

    private record Masking(int head, int heads) implements MapFunction<SparseExample, SparseExample> {
        @Override
        public SparseExample map(SparseExample example) {
            float[] labels = new float[heads];
            Arrays.fill(labels, Float.NaN);
            labels[head] = example.label();
            return example.withLabels(labels);
        }
    }

    private record NamingHead(String head) implements MapFunction<DeadLetter, DeadLetter> {
        @Override
        public DeadLetter map(DeadLetter letter) {
            return new DeadLetter(letter.origin(), letter.reason() + " (head " + head + ")", letter.record());
        }
    }
}
