package dev.flinkps.ml.labels;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.Negatives;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.queue.Backlog;
import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.Pages;
import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.queue.TimeQueue;
import dev.flinkps.ml.internal.queue.Turns;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Follows the {@link JoinOperator}, and leaves out the impressions whose labels fell into {@link Gaps}. Each subtask gets the reports of
 * all, so it judges by the whole feed. An impression is stored only if it cannot be judged yet.
 */
final class GapFilter extends AbstractStreamOperator<SparseExample>
        implements TwoInputStreamOperator<ClosedBlock, TallyReport, SparseExample> {
    private static final long serialVersionUID = 1L;
    private static final long SLOW_SEARCH_MILLIS = 50;

    /** The examples once more, with a type that is quicker on the way to the workers. */
    static final OutputTag<SparseExample> FOR_WORKERS =
            new OutputTag<>("joined examples for workers", ExamplePacking.link());

    private final String name;
    private final JoinRules rules;
    private final Backlog<?> backlog;
    private transient Backlog.@Nullable Hold keepsOpen;
    private transient @Nullable Tally tally;
    private transient @Nullable Map<Integer, TallyReport> latest;
    private transient @Nullable JoinCounts counts;
    private transient @Nullable ListState<long[]> tallyState;
    private transient @Nullable ListState<long[]> countState;
    private transient @Nullable TimeQueue held;
    private transient @Nullable Turns turns;
    private transient @Nullable Gaps gaps;

    /** The clock of the slowest subtask of the join, and where it was when the gaps were last looked for. */
    private long clock = Long.MIN_VALUE;

    private long searchedAt = Long.MIN_VALUE;

    /** Impressions up to this time can be judged. */
    private long decided = Long.MIN_VALUE;

    /** No window that ended up to this time is held any more. */
    private long released = Long.MIN_VALUE;

    private int groups;
    private boolean resting;
    private long arrived = Long.MIN_VALUE;
    private long emitted = Long.MIN_VALUE;

    GapFilter(String name, JoinRules rules, Backlog<?> backlog) {
        this.backlog = backlog;
        this.name = name;
        this.rules = rules;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        TypeInformation<long[]> longs = TypeInformation.of(long[].class);
        tallyState = context.getOperatorStateStore().getUnionListState(new ListStateDescriptor<>("tally v1", longs));
        tally = new Tally(rules);
        tallyState.get().forEach(tally::add);
        countState = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("counts v1", longs));
        counts = new JoinCounts();
        countState.get().forEach(counts::add);
        counts.show(name, getRuntimeContext(), JoinCounts.OUTCOMES);
        Pages pages = new KeyedPages(this, "undecided");
        groups = pages.groups();
        held = new TimeQueue(pages, Room.of(getRuntimeContext().getTaskInfo()));
        latest = new HashMap<>();
    }

    @Override
    public void open() throws Exception {
        keepsOpen = backlog.hold();
        MapState<Long, Closed> earlier =
                getKeyedStateStore().getMapState(new MapStateDescriptor<>("held", Types.LONG, Closed.TYPE));
        PackedImpression packed = new PackedImpression();
        PerIdState.handOver(
                this, getTimeServiceManager().orElseThrow(), "ends", VoidNamespaceSerializer.INSTANCE, (id, end) -> {
                    Closed closed = earlier.get(end);
                    earlier.remove(end);
                    hold(packed.pack(closed, rules));
                });
        turns = new Turns(this, this::judgeNextHeld, this::release);
    }

    @Override
    public void close() throws Exception {
        if (keepsOpen != null) {
            keepsOpen.forget();
        }
        super.close();
    }

    @Override
    public void processElement1(StreamRecord<ClosedBlock> record) throws IOException {
        byte[] entries = record.getValue().entries();
        for (int at = 0; at < entries.length; ) {
            Entry entry = new Entry(entries, at);
            at = entry.end();
            if (decided > Long.MIN_VALUE
                    && entry.order <= due()
                    && requireNonNull(held).peek(entry.order) == null) {
                judge(entry);
            } else {
                hold(entry);
                // Two leave for each that comes, so that those which follow soon need not be held.
                if (judgeNextHeld()) {
                    judgeNextHeld();
                }
            }
        }
    }

    /** Nothing looks it up by its id, so any group will do. */
    private void hold(Entry entry) throws IOException {
        requireNonNull(held).add(Math.floorMod(entry.id().hashCode(), groups), entry);
    }

    private boolean judgeNextHeld() throws IOException {
        Entry entry = decided == Long.MIN_VALUE ? null : requireNonNull(held).poll(due());
        if (entry != null) {
            judge(entry);
        }
        return entry != null;
    }

    @Override
    public void processElement2(StreamRecord<TallyReport> record) throws Exception {
        TallyReport report = record.getValue();
        requireNonNull(tally).add(report.tally());
        requireNonNull(latest).put(report.subtask(), report);
        if (!resting || report.clock() == Long.MAX_VALUE) {
            advance();
        }
    }

    private void advance() throws Exception {
        if (requireNonNull(latest).size() < getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks()
                || least(TallyReport::clock) <= clock) {
            return;
        }
        clock = least(TallyReport::clock);
        if (clock == Long.MAX_VALUE || decided == Long.MIN_VALUE || rules.sliceOf(clock) > searchedAt) {
            long start = now();
            search();
            restAfter(now() - start);
        }
        release();
    }

    private long now() {
        return getProcessingTimeService().getCurrentProcessingTime();
    }

    /** Rare clicks need a long history. Searching it for each report of a backlog would leave no time for the impressions. */
    private void restAfter(long millis) {
        if (millis > SLOW_SEARCH_MILLIS && clock < Long.MAX_VALUE) {
            resting = true;
            var unused = getProcessingTimeService().registerTimer(now() + 3 * millis, time -> {
                resting = false;
                advance();
            });
        }
    }

    private long least(ToLongFunction<TallyReport> time) {
        return requireNonNull(latest).values().stream().mapToLong(time).min().orElseThrow();
    }

    private void search() {
        Tally all = requireNonNull(tally);
        searchedAt = rules.sliceOf(clock);
        if (emitted > Long.MIN_VALUE) {
            all.forgetBefore(emitted - rules.window());
        }
        long labels = least(TallyReport::labels);
        Mismatch mismatch = new Mismatch(all, rules, Math.min(labels, least(TallyReport::impressions)));
        try {
            mismatch.refuse(clock == Long.MAX_VALUE);
        } catch (BadInputException e) {
            throw new SuppressRestartsException(e);
        }
        // While the traffic pauses, or the join has given up on a silent feed, no more evidence will come.
        boolean goesOn = clock < Long.MAX_VALUE
                && clock <= labels
                && all.slices.subMap(searchedAt - 2 * rules.slicesInWindow(), searchedAt).values().stream()
                        .anyMatch(slice -> slice.impressions > 0);
        gaps = Gaps.in(all, rules, labels, goesOn);
        if (clock == Long.MAX_VALUE && gaps.delaysOutlastTheFeeds()) {
            throw new SuppressRestartsException(
                    new BadInputException(
                            "The labels end before the first impression's window does, and were still arriving for it, so no impression is known to be a negative. Give labels for a longer time, or shorten the window."));
        }
        if (mismatch.isPossible() && clock < Long.MAX_VALUE) {
            // Without any label, the join has given up on these impressions, and they must not pile up here.
            decided = labels == Long.MIN_VALUE ? clock - rules.window() : Long.MIN_VALUE;
        } else {
            decided = gaps.decidedUntil();
        }
    }

    private long due() {
        return decided == Long.MIN_VALUE ? Long.MIN_VALUE : Math.min(clock, rules.endOfWindow(decided));
    }

    private void release() throws Exception {
        long due = due();
        if (due > Long.MIN_VALUE && requireNonNull(turns).work()) {
            released = due;
        } else {
            released = Math.min(released, due);
        }
        passWatermark();
    }

    @Override
    public void processWatermark(Watermark mark) {
        arrived = mark.getTimestamp();
        passWatermark();
    }

    private void passWatermark() {
        if (Math.min(arrived, released) > emitted) {
            emitted = Math.min(arrived, released);
            output.emitWatermark(new Watermark(emitted));
            if (emitted == Long.MAX_VALUE) {
                requireNonNull(keepsOpen).emptied().complete(null);
            }
        }
    }

    @Override
    public void finish() throws Exception {
        advance();
        released = due();
        requireNonNull(turns).finish();
        passWatermark();
    }

    private void judge(Entry entry) throws IOException {
        Closed closed = PackedImpression.unpack(entry);
        SparseExample example = closed.example();
        if (requireNonNull(gaps).hide(closed)) {
            requireNonNull(counts).count(JoinCount.UNOBSERVED_IMPRESSIONS);
            String reason = "unobserved impression: labels are missing in its window, which began at "
                    + Instant.ofEpochMilli(closed.time());
            output.collect(JoinOperator.DEAD_LETTERS, new StreamRecord<>(new DeadLetter(example.id(), reason, "")));
            return;
        }
        requireNonNull(counts).count(example.label() == 0 ? JoinCount.NEGATIVES : JoinCount.POSITIVES);
        if (rules.negativeRate() >= 1 || Negatives.keeps(example, Keys.of(example.id()), rules.negativeRate())) {
            // An impression that was late must not be so again for the operators that follow.
            long time = Math.max(rules.endOfWindow(closed.time()), JoinRules.plus(emitted, 1));
            output.collect(new StreamRecord<>(example, time));
            output.collect(FOR_WORKERS, new StreamRecord<>(example, time));
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(held).save();
        // All subtasks have the same tally.
        boolean first = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
        requireNonNull(tallyState)
                .update(first ? List.<long[]>of(requireNonNull(tally).stored()) : List.of());
        requireNonNull(countState).update(List.<long[]>of(requireNonNull(counts).stored()));
    }
}
