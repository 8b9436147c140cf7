package dev.flinkps.ml.internal.features;

import dev.flinkps.ml.internal.events.Event;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.events.FeatureRow;
import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.roll.CellsCodec;
import java.io.DataInput;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds the rows of some keys. It answers each record with the values that its step sees, and then adds its event. A late record whose row has
 * later events gets no answer, since that would show it the future.
 */
final class RowStage extends Stage {
    /** In place of the shard of an example. */
    static final int NO_REPLY = -1;

    final Totals totals;
    private final FeaturePlan plan;
    private final CachedRows<FeatureRow> rows;
    private final Outbox toExamples;
    private final RowFeed feed;

    /** Once the input has ended: the last step whose events count. */
    private long lastStep = Long.MAX_VALUE;

    private LongPredicate isForgotten = key -> false;
    private BooleanSupplier hasForgottenMore = () -> false;

    RowStage(
            FeaturePlan plan,
            Totals totals,
            ShardStore waiting,
            ShardStore stored,
            Room room,
            boolean isNew,
            Consumer<Block> examples,
            RowFeed feed)
            throws IOException {
        super(waiting, room);
        this.plan = plan;
        this.totals = totals;
        this.feed = feed;
        rows = new CachedRows<>(stored, new Rows(plan), 2 * room.cacheBytes(), isNew);
        toExamples = new Outbox(examples);
    }

    private record Rows(FeaturePlan plan) implements CachedRows.Form<FeatureRow> {
        @Override
        public byte[] encode(FeatureRow row) {
            return row.encode();
        }

        @Override
        public @Nullable FeatureRow decode(byte[] stored) {
            return FeatureRow.decode(plan, stored);
        }

        @Override
        public int heapBytes(FeatureRow row) {
            return row.heapBytes();
        }
    }

    /** A forgotten key has the features of one that has never come, and a sweep erases its row. */
    void heed(LongPredicate forgotten, BooleanSupplier news) {
        isForgotten = forgotten;
        hasForgottenMore = news;
    }

    @Override
    void advanceTo(long time) {
        if (time == Long.MAX_VALUE && clock < time) {
            lastStep = totals.lastTrueStep();
        }
        super.advanceTo(time);
    }

    @Override
    void take(Entry entry) throws IOException {
        DataInput in = entry.value();
        int shard = in.readByte();
        Event event = Event.read(plan, in);
        for (int group = 0; group < plan.groups(); group++) {
            long key = event.key(group);
            if (key == 0) {
                continue;
            }
            boolean isKept = !isForgotten.test(key);
            FeatureRow known = isKept ? rows.get(key) : null;
            FeatureRow row = known == null ? new FeatureRow(plan, group) : known;
            totals.advanceTo(Math.min(lastStep, event.step()));
            if (shard != NO_REPLY && !row.isAfter(event.step())) {
                String[] cells = FeatureRow.noCells(plan);
                row.fill(event.step(), totals.ratesAt(event.step()), cells);
                CellsCodec.write(plan, cells, toExamples.begin(entry.order, entry, entry.kind()));
                toExamples.send(shard);
            }
            if (isKept && event.step() <= lastStep && row.add(event)) {
                rows.put(key, row);
                feed.noteChange(key, row);
            }
        }
    }

    @Override
    void flush() {
        toExamples.flush();
    }

    /** The time before which the rows have all events, or 0 if that is not known yet. */
    private long timeAt(long done) {
        return done == Long.MIN_VALUE
                ? plan.startOf(totals.step())
                : Math.min(done, lastStep == Long.MAX_VALUE ? done : plan.startOf(lastStep + 1) - 1) + 1;
    }

    @Override
    void tick(long done) throws IOException {
        if (hasForgottenMore.getAsBoolean() || rows.isSweepDue()) {
            rows.startSweep();
            feed.beginSweep(false);
        }
        publish(done, SWEEP_NANOS);
    }

    /** Sends all rows for the saved model. */
    void finish(long done) throws IOException {
        rows.startSweep();
        feed.beginSweep(true);
        publish(done, Long.MAX_VALUE);
    }

    private void publish(long done, long sweepNanos) throws IOException {
        long time = timeAt(done);
        if (done > Long.MIN_VALUE) {
            totals.advanceTo(plan.stepOf(time - 1));
        }
        boolean ended = rows.sweep(sweepNanos, (key, row, stored) -> {
            // A restore may have brought entries that are yet to be taken.
            boolean stays = !isForgotten.test(key) && (done == Long.MIN_VALUE || !row.hasDecayedBy(plan.stepOf(time)));
            if (stays) {
                feed.add(key, stored);
            }
            return stays;
        });
        feed.send(totals, time, ended);
    }

    @Override
    void save() throws IOException {
        super.save();
        rows.save();
    }
}
