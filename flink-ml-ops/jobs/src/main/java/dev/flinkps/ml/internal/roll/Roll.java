package dev.flinkps.ml.internal.roll;

import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.events.Event;
import dev.flinkps.ml.internal.events.EventReader;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.events.FeatureRow;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.publish.LookupTable;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Computes the features of each record of some files, in whichever order those are. It sorts the events by their ids, then by their keys and
 * times, and then the values by their records. So it has one id or one row in memory at a time.
 */
final class Roll implements Closeable {
    /** The kinds of entries. That of a record's values is its group plus one, and this says that it is a repeat. */
    private static final int REPEAT = 0;

    private static final int ASKS = 0;
    private static final int ONLY_COUNTS = 1;
    private static final int LABEL = 2;
    private static final int SEED = 3;

    private final EventLog own;
    private final @Nullable EventLog earlier;
    private final @Nullable LookupTable seed;
    private final FeaturePlan plan;
    private final StepTotals totals;
    private final Sorter byId = new Sorter();
    private final Sorter byKey = new Sorter();
    private final Sorter byRecord = new Sorter();
    private final TemporaryFile offsets = new TemporaryFile();
    private final Rolled result;
    private final Long2ObjectOpenHashMap<double[]> ratesOfSteps = new Long2ObjectOpenHashMap<>();

    /** The records that ask for values. Beside earlier files, those that both have count once. */
    private final LongOpenHashSet asking = new LongOpenHashSet();

    /** Numbers the events, and first the records that ask. */
    private long serial;

    private long lastStep;

    Roll(EventLog own, @Nullable EventLog earlier, @Nullable LookupTable seed) throws IOException {
        this.own = own;
        this.earlier = earlier;
        this.seed = seed;
        plan = new FeaturePlan(own.format());
        totals = new StepTotals(plan);
        result = new Rolled(plan, own.files().count());
    }

    Rolled run(boolean keepsRows) throws IOException {
        long[] records = new long[own.files().count()];
        read(own, ASKS, records);
        if (earlier != null) {
            read(earlier, ONLY_COUNTS, new long[earlier.files().count()]);
        }
        matchIds();
        byId.close();
        addUpTotals();
        if (seed != null && keepsRows) {
            seed.forEachKey(this::addSeed);
        }
        for (Entry first = byKey.peek(); first != null; first = byKey.peek()) {
            rollRow(first.order, keepsRows);
        }
        byKey.close();
        gather(records);
        return result.finish(plan.startOf(lastStep + 1));
    }

    private void read(EventLog log, int kind, long[] counts) throws IOException {
        Format plain = log.format().withFeaturesComingLater();
        Format format = log.rules().hasFeeds() ? plain.withLabelsComingLater().withCells(plain.names(ID)) : plain;
        EventReader reader = new EventReader(new FeaturePlan(format));
        for (int file = 0; file < counts.length; file++) {
            RecordFile.Stored stored = log.files().stored(file);
            try (Records records = RecordFile.of(stored, format).open(0, 0)) {
                while (records.next()) {
                    try {
                        ParsedRecord record = records.parse();
                        if (record != null && add(record, reader, log.rules(), kind) && kind == ASKS) {
                            offsets.out.writeLong(records.offset());
                            counts[file]++;
                        }
                    } catch (BadLine e) {
                        if (!log.skipsBadLines()) {
                            throw stored.failure(records.number(), e);
                        }
                    }
                }
            }
        }
        for (int head = 0; head < log.feeds().size(); head++) {
            int number = head;
            log.feeds().get(head).forEach((id, value, time) -> {
                if (value > 0) {
                    byId.begin(
                                    IdRules.identityOf(id),
                                    time,
                                    ~Float.floatToIntBits(value),
                                    Long.MIN_VALUE + number,
                                    LABEL)
                            .writeFloat(value);
                    byId.add();
                }
            });
        }
    }

    private boolean add(ParsedRecord record, EventReader reader, IdRules rules, int kind) throws BadLine, IOException {
        Event event = reader.read(record, rules.hasFeeds());
        if (earlier != null) {
            long hash = reader.hashWithoutTime(requireNonNull(record.row)) + event.time();
            if (kind == ASKS) {
                asking.add(hash);
            } else if (asking.contains(hash)) {
                return false;
            }
        }
        String id = rules.hasFeeds() ? record.cells.get(0) : own.format().has(ID) ? record.id : "";
        if (id.isEmpty() && rules.hasFeeds()) {
            throw new BadLine("the record has no id");
        }
        result.firstStep = kind == ASKS ? Math.min(result.firstStep, event.step()) : result.firstStep;
        long identity = rules.identityOf(id, reader, requireNonNull(record.row));
        if (identity == IdRules.NOBODY) {
            count(event, serial++, kind);
        } else {
            DataOutput out = byId.begin(identity, event.time(), event.content(), serial++, kind);
            event.write(out);
            byId.add();
        }
        return true;
    }

    private void matchIds() throws IOException {
        IdRules ofLabels = (own.rules().hasFeeds() || earlier == null ? own : earlier).rules();
        KnownId.Counted ofLabel = event -> count(event, serial++, ONLY_COUNTS);
        for (Entry first = byId.peek(); first != null; first = byId.peek()) {
            KnownId known = new KnownId();
            long identity = first.order;
            for (Entry entry = byId.poll(identity); entry != null; entry = byId.poll(identity)) {
                if (entry.kind() == LABEL) {
                    known.label((int) entry.number(2), entry.value().readFloat(), entry.number(0), ofLabels, ofLabel);
                    continue;
                }
                IdRules rules = entry.kind() == ASKS ? own.rules() : ofLabels;
                Event event = Event.read(plan, entry.value());
                boolean isFirst = known.show(event, rules, ofLabel);
                // At its own time, a repeat would see the label of the record that it repeats.
                count(
                        !isFirst ? event.emptiedAt(known.shownAt()) : rules.hasFeeds() ? event.withoutLabels() : event,
                        entry.number(2),
                        entry.kind());
                if (!isFirst && entry.kind() == ASKS) {
                    byRecord.begin(entry.number(2), 0, 0, 0, REPEAT);
                    byRecord.add();
                }
            }
        }
    }

    private void count(Event event, long number, int kind) throws IOException {
        totals.add(event);
        for (int group = 0; group < plan.groups(); group++) {
            if (event.key(group) != 0 && (kind == ASKS || event.addsTo(group))) {
                DataOutput out = byKey.begin(event.key(group), event.time(), event.content(), number, kind);
                out.writeByte(group);
                event.write(group, out);
                byKey.add();
            }
        }
    }

    private void addUpTotals() throws IOException {
        long seeded = seed == null
                ? 0
                : plan.stepOf(seed.time().map(Instant::toEpochMilli).orElse(0L) - 1);
        lastStep = Math.max(seeded, totals.lastTrueStep(System.currentTimeMillis(), 0));
        result.isBeforeSeed = seed != null && result.firstStep < seeded;
        FeatureRow row = FeatureRow.of(plan, plan.groups(), seed == null ? null : seed.row(FeaturePlan.TOTALS));
        addUpTotals(row, lastStep);
        result.keep(FeaturePlan.TOTALS, row);
        addUpTotals(row, Long.MAX_VALUE);
    }

    private void addUpTotals(FeatureRow row, long latest) {
        for (Event step = totals.poll(latest); step != null; step = totals.poll(latest)) {
            if (!row.isAfter(step.step())) {
                ratesOfSteps.put(step.step(), row.ratesAt(step.step()));
            }
            row.add(step);
        }
    }

    private void addSeed(long key) {
        try {
            if (key != FeaturePlan.TOTALS) {
                byKey.begin(key, Long.MIN_VALUE, 0, 0, SEED);
                byKey.add();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void rollRow(long key, boolean keepsRow) throws IOException {
        byte[] stored = seed == null ? null : seed.row(key);
        FeatureRow row = stored == null ? null : FeatureRow.decode(plan, stored);
        boolean isKept = !keepsRow;
        for (Entry entry = byKey.poll(key); entry != null; entry = byKey.poll(key)) {
            if (entry.kind() == SEED) {
                continue;
            }
            DataInput in = entry.value();
            int group = in.readByte();
            Event event = Event.read(plan, in);
            row = row == null ? new FeatureRow(plan, group) : row;
            if (!isKept && event.step() > lastStep) {
                keep(key, row);
                isKept = true;
            }
            if (entry.kind() == ASKS && !row.isAfter(event.step())) {
                String[] cells = FeatureRow.noCells(plan);
                row.fill(event.step(), ratesOfSteps.get(event.step()), cells);
                CellsCodec.write(plan, cells, byRecord.begin(entry.number(2), 0, 0, 0, group + 1));
                byRecord.add();
            }
            row.add(event);
        }
        if (!isKept && row != null) {
            keep(key, row);
        }
    }

    private void keep(long key, FeatureRow row) throws IOException {
        if (!row.hasDecayedBy(lastStep + 1)) {
            result.keep(key, row);
        }
    }

    private void gather(long[] records) throws IOException {
        offsets.flush();
        DataInput ends = offsets.from(0);
        long number = 0;
        for (int file = 0; file < records.length; file++) {
            result.startFile(file);
            for (long left = records[file]; left > 0; left--, number++) {
                String[] cells = FeatureRow.noCells(plan);
                boolean isRepeat = false;
                for (Entry entry = byRecord.poll(number); entry != null; entry = byRecord.poll(number)) {
                    isRepeat |= entry.kind() == REPEAT;
                    if (entry.kind() != REPEAT) {
                        CellsCodec.read(plan, entry.value(), cells);
                    }
                }
                result.add(ends.readLong(), isRepeat, cells);
            }
            result.endFile();
        }
    }

    @Override
    public void close() {
        IOUtils.closeAllQuietly(byId, byKey, byRecord, offsets);
    }
}
