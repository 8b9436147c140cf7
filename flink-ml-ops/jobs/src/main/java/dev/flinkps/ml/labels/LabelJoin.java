package dev.flinkps.ml.labels;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.CodecTypes;
import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.EventFeed;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.Negatives;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.queue.Backlog;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.util.TimeUtils;

/**
 * Gives impressions the labels that come later, in event time. Each impression waits in keyed state until its window has ended, and then
 * becomes one example: with its label if that came within the window, and otherwise with 0. Positives wait too, since recent examples
 * would otherwise lean towards them. Where the labels have a gap, or end early, the impressions that it touches become dead letters. The
 * job fails if the labels match next to no impression. Immutable: each setting returns a new join.
 *
 * <pre>{@code
 * JoinedStream joined = LabelJoin.within(Duration.ofMinutes(30)).join(env, "clicks", impressions, clicks);
 * ParameterServer.on(joined.stream().examples()).run(plan);
 * }</pre>
 */
public final class LabelJoin {
    private static final int WINDOWS_REMEMBERED = 10;
    private static final Duration LONGEST = Duration.ofDays(3650);

    private final JoinRules rules;

    private LabelJoin(JoinRules rules) {
        this.rules = rules;
    }

    /** A label counts if its time is at most this long after its impression's, or before it. */
    public static LabelJoin within(Duration window) {
        long millis = millisOf("label window", window, Duration.ofMillis(1));
        return new LabelJoin(new JoinRules(
                millis, WINDOWS_REMEMBERED * millis, Duration.ofHours(1).toMillis(), 1));
    }

    private static long millisOf(String what, Duration given, Duration least) {
        if (given.compareTo(least) < 0 || given.compareTo(LONGEST) > 0) {
            throw new BadInputException(
                    "The " + what + " must be from " + TimeUtils.formatWithHighestUnit(least) + " to 3650 days.");
        }
        return given.toMillis();
    }

    /**
     * For how long after its impression an id is known, so that a repeat is not learned again and a late label is told from an unmatched
     * one. It is at least two windows, and ten by default.
     */
    public LabelJoin remembering(Duration time) {
        long millis = millisOf("time for which ids are remembered", time, Duration.ofMillis(2 * rules.window()));
        return new LabelJoin(new JoinRules(rules.window(), millis, rules.longestWait(), rules.negativeRate()));
    }

    /**
     * How long impressions wait for a label feed that is silent. The default is an hour. From then on, those whose window ended longer
     * ago than this are closed. They become dead letters, unless nearly all of their labels were due before the silence.
     */
    public LabelJoin waitingAtMost(Duration time) {
        long millis = millisOf("wait for a silent label feed", time, Duration.ofSeconds(1));
        return new LabelJoin(new JoinRules(rules.window(), rules.memory(), millis, rules.negativeRate()));
    }

    /** Keeps this share of the negatives, by a hash of their ids. Tell the learner {@code withNegativeRate}. */
    public LabelJoin keepingNegatives(double share) {
        return new LabelJoin(
                new JoinRules(rules.window(), rules.memory(), rules.longestWait(), Negatives.checkedRate(share)));
    }

    /** Joins two feeds. Its operators have the environment's parallelism, and uids that start with the name. */
    public JoinedStream join(StreamExecutionEnvironment env, String name, EventFeed impressions, EventFeed labels) {
        EventFeed.Events<SparseExample> shown = impressionsOf(env, name, impressions);
        return join(name, shown.events(), labels, List.of(shown.deadLetters()));
    }

    /** Reads impressions once for several joins. Only joins may take its events, whose type suits their input. */
    public static EventFeed.Events<SparseExample> impressionsOf(
            StreamExecutionEnvironment env, String name, EventFeed impressions) {
        EventFeed.Events<SparseExample> shown = impressions.impressions(env, name + "/impressions");
        return new EventFeed.Events<>(forJoins(shown.events()), shown.deadLetters());
    }

    /** For the library's own jobs: gives impressions with timestamps that type. */
    public static DataStream<SparseExample> forJoins(DataStream<SparseExample> impressions) {
        impressions.getTransformation().setOutputType(ExamplePacking.link());
        return impressions;
    }

    /** Joins a feed to the events of {@link #impressionsOf}. The result's dead letters do not include theirs. */
    public JoinedStream join(String name, DataStream<SparseExample> impressions, EventFeed labels) {
        return join(name, impressions, labels, List.of());
    }

    /** Likewise, with further dead letters. */
    public JoinedStream join(
            String name, DataStream<SparseExample> impressions, EventFeed labels, List<DataStream<DeadLetter>> unread) {
        EventFeed.Events<Label> clicked = labels.labels(impressions.getExecutionEnvironment(), name + "/labels");
        clicked.events()
                .getTransformation()
                .setOutputType(CodecTypes.ofLink(TypeInformation.of(Label.class), () -> Label.CODEC));
        return connect(
                name,
                impressions,
                clicked.events(),
                Stream.concat(unread.stream(), Stream.of(clicked.deadLetters())).toList());
    }

    /**
     * Joins streams of your own. Both need timestamps and watermarks, and each impression an {@linkplain SparseExample#withId id}. When an
     * unbounded job is stopped, with drain or without, its impressions wait on in the savepoint.
     */
    public JoinedStream join(String name, DataStream<SparseExample> impressions, DataStream<Label> labels) {
        return connect(name, endless(impressions, name + "/impressions"), endless(labels, name + "/labels"), List.of());
    }

    private static boolean isBounded(DataStream<?> stream) {
        return stream.getTransformation().getTransitivePredecessors().stream()
                .allMatch(step ->
                        !(step instanceof WithBoundedness source) || source.getBoundedness() == Boundedness.BOUNDED);
    }

    private static <T> DataStream<T> endless(DataStream<T> stream, String name) {
        return isBounded(stream)
                ? stream
                : stream.transform(name, stream.getType(), new EndlessTime<T>())
                        .uid(name + "/endless")
                        .setParallelism(stream.getParallelism());
    }

    private static DataStream<Label> keptOpen(DataStream<Label> labels, Backlog<Label> backlog, String name) {
        return labels.union(labels.getExecutionEnvironment()
                .fromSource(backlog, WatermarkStrategy.noWatermarks(), "backlog of the join", labels.getType())
                .uid(name + "/backlog"));
    }

    private JoinedStream connect(
            String name,
            DataStream<SparseExample> impressions,
            DataStream<Label> labels,
            List<DataStream<DeadLetter>> unread) {
        if (isBounded(impressions) != isBounded(labels)) {
            throw new BadInputException("Impressions and labels must both be bounded, or both be unbounded.");
        }
        Backlog<Label> backlog = new Backlog<>();
        SingleOutputStreamOperator<ClosedBlock> closed = impressions
                .connect(isBounded(labels) ? keptOpen(labels, backlog, name) : labels)
                .keyBy(SparseExample::id, Label::id, Types.STRING)
                .transform("join labels", ClosedBlock.TYPE, new JoinOperator(name, rules, isBounded(labels)))
                .uid(name + "/join");
        SingleOutputStreamOperator<SparseExample> examples = closed.keyBy(ClosedBlock::key, Types.STRING)
                .connect(closed.getSideOutput(JoinOperator.REPORTS).broadcast())
                .transform(
                        "leave out gaps", TypeInformation.of(SparseExample.class), new GapFilter(name, rules, backlog))
                .uid(name + "/gaps");
        DataStream<DeadLetter> letters = closed.getSideOutput(JoinOperator.DEAD_LETTERS)
                .union(examples.getSideOutput(JoinOperator.DEAD_LETTERS));
        for (DataStream<DeadLetter> more : unread) {
            letters = letters.union(more);
        }
        return new JoinedStream(
                name, ExampleStream.of(name, examples, examples.getSideOutput(GapFilter.FOR_WORKERS), letters));
    }

    /**
     * Joins the first records that the feeds have now, in this thread, such as to try learning rates on. It keeps all negatives, and leaves
     * out the impressions whose labels are missing.
     *
     * @throws BadInputException if nearly all records of a feed are bad
     */
    public List<SparseExample> firstExamples(EventFeed impressions, EventFeed labels) throws IOException {
        List<EventFeed.Timed<SparseExample>> shown = impressions.firstImpressions();
        Map<String, EventFeed.Timed<Label>> best = new HashMap<>();
        labels.firstLabels()
                .forEach(label -> best.merge(
                        label.event().id(),
                        label,
                        (one, other) ->
                                Known.beats(one.event(), one.time(), other.event(), other.time()) ? one : other));
        Set<String> seen = new HashSet<>();
        Tally tally = new Tally(rules);
        List<Closed> closed = new ArrayList<>();
        for (EventFeed.Timed<SparseExample> impression : shown) {
            if (seen.add(impression.event().id())) {
                Known known = Known.NOTHING.with(impression.event(), impression.time());
                EventFeed.Timed<Label> label = best.get(impression.event().id());
                known = label == null ? known : known.with(label.event(), label.time());
                tally.replace(Known.NOTHING, known);
                closed.add(new Closed(
                        impression.event().withLabel(known.outcome(rules)), impression.time(), Long.MAX_VALUE));
            }
        }
        Gaps gaps = Gaps.in(tally, rules, Long.MAX_VALUE, false);
        return closed.stream()
                .filter(impression -> !gaps.hide(impression))
                .map(Closed::example)
                .toList();
    }
}
