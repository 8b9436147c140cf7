package dev.flinkps.ml.internal.features;

import dev.flinkps.ml.internal.events.Event;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.roll.EventEntry;
import dev.flinkps.ml.internal.roll.IdRules;
import dev.flinkps.ml.internal.roll.KnownId;
import dev.flinkps.ml.internal.roll.StepTotals;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Takes the {@link EventEntry}s of some ids. It sends each example to the {@link ExampleStage}, and what counts of each event to the
 * {@link RowStage}s of its keys. It also decides when they are due there: at their own time, or at once if they are late.
 */
final class IdStage extends Stage {
    private static final int ID_BYTES = 400;

    /** Where it sends entries, and the totals that all row stages get. */
    record Outputs(Consumer<Block> rows, Consumer<Block> examples, Consumer<Block> totals) {}

    private final FeaturePlan plan;
    private final IdRules rules;
    private final CachedRows<KnownId> ids;
    private final Outbox toRows;
    private final Outbox toExamples;
    private final Consumer<Block> toTotals;
    private final DataOutputSerializer out = new DataOutputSerializer(256);
    private StepTotals totals;

    long late;
    long repeats;

    IdStage(
            FeaturePlan plan,
            IdRules rules,
            ShardStore waiting,
            ShardStore known,
            Room room,
            boolean isNew,
            Outputs outputs)
            throws IOException {
        super(waiting, room);
        this.plan = plan;
        this.rules = rules;
        ids = new CachedRows<>(known, new Ids(), room.cacheBytes(), isNew);
        toRows = new Outbox(outputs.rows);
        toExamples = new Outbox(outputs.examples);
        toTotals = outputs.totals;
        totals = new StepTotals(plan);
    }

    private final class Ids implements CachedRows.Form<KnownId> {
        private final DataOutputSerializer bytes = new DataOutputSerializer(256);

        @Override
        public byte[] encode(KnownId id) throws IOException {
            bytes.clear();
            id.write(bytes);
            return bytes.getCopyOfBuffer();
        }

        @Override
        public KnownId decode(byte[] stored) throws IOException {
            return KnownId.read(plan, new DataInputDeserializer(stored));
        }

        @Override
        public int heapBytes(KnownId id) {
            return ID_BYTES;
        }
    }

    /** A record without an id needs no company, and may go anywhere. */
    static int shardOf(Entry arrival) {
        return Block.shardOf(arrival.firstLong() == IdRules.NOBODY ? arrival.number(2) : arrival.firstLong());
    }

    @Override
    void arrive(int shard, Entry entry) throws IOException {
        long open = Math.min(clock, Long.MAX_VALUE - 1) + 1;
        long due = Math.max(entry.order, open);
        late += plan.stepOf(entry.order) < plan.stepOf(open) ? 1 : 0;
        DataInputDeserializer in = entry.value();
        long identity = in.readLong();
        Event event = entry.kind() == EventEntry.LABEL ? null : Event.read(plan, in);
        int exampleAt = event == null ? entry.end() : entry.end() - in.available();
        if (entry.kind() == EventEntry.EXAMPLE) {
            toExamples.begin(due, entry, ExampleStage.EXAMPLE).write(entry.bytes, exampleAt, entry.end() - exampleAt);
            toExamples.send(shard);
        }
        if (event != null && identity == IdRules.NOBODY) {
            count(event, due, entry, entry.kind() == EventEntry.EXAMPLE);
        } else {
            Entry.begin(out, due, entry.number(0), entry.number(1), entry.number(2), entry.kind())
                    .write(entry.bytes, entry.valueAt(), exampleAt - entry.valueAt());
            super.arrive(shard, Entry.of(out));
        }
    }

    @Override
    void take(Entry entry) throws IOException {
        DataInputDeserializer in = entry.value();
        long identity = in.readLong();
        KnownId known = Objects.requireNonNullElseGet(ids.get(identity), KnownId::new);
        if (entry.kind() == EventEntry.LABEL) {
            known.label(
                    in.readInt(),
                    in.readFloat(),
                    entry.number(0),
                    rules,
                    event -> count(event, entry.order, entry, false));
        } else {
            show(known, Event.read(plan, in), entry);
        }
        ids.put(identity, known);
    }

    private void show(KnownId known, Event event, Entry entry) throws IOException {
        // The labels that have come first each need an entry of their own.
        int[] labels = {0};
        boolean isFirst = known.show(event, rules, label -> {
            Entry.begin(
                    out,
                    entry.order,
                    entry.number(0),
                    entry.number(1),
                    entry.number(2) + ++labels[0],
                    EventEntry.LABEL);
            count(label, entry.order, Entry.of(out), false);
        });
        boolean asks = entry.kind() == EventEntry.EXAMPLE;
        repeats += isFirst ? 0 : 1;
        if (isFirst || rules.hasFeeds()) {
            // A join gets the repeats too, and counts them.
            count(
                    !isFirst ? event.emptiedAt(event.time()) : rules.hasFeeds() ? event.withoutLabels() : event,
                    entry.order,
                    entry,
                    asks);
        } else if (asks) {
            toExamples.begin(entry.order, entry, ExampleStage.REPEAT);
            toExamples.send(shardOf(entry));
        }
    }

    private void count(Event event, long due, Entry origin, boolean asks) throws IOException {
        totals.add(event);
        for (int group = 0; group < plan.groups(); group++) {
            if (event.key(group) != 0 && (asks || event.addsTo(group))) {
                DataOutputSerializer value = toRows.begin(due, origin, ExampleStage.VALUES + group);
                value.writeByte(asks ? shardOf(origin) : RowStage.NO_REPLY);
                event.write(group, value);
                toRows.send(Block.shardOf(event.key(group)));
            }
        }
    }

    @Override
    void flush() throws IOException {
        toRows.flush();
        toExamples.flush();
        if (!totals.isEmpty()) {
            out.clear();
            totals.write(out);
            toTotals.accept(new Block(0, out.getCopyOfBuffer()));
            totals = new StepTotals(plan);
        }
    }

    @Override
    void tick(long done) throws IOException {
        if (ids.isSweepDue()) {
            ids.startSweep();
        }
        var unused = ids.sweep(SWEEP_NANOS, (key, id, stored) -> !id.isForgottenBy(done));
    }

    @Override
    void save() throws IOException {
        super.save();
        ids.save();
    }
}
