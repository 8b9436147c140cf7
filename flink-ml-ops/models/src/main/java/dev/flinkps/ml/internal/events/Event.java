package dev.flinkps.ml.internal.events;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What one record or one label adds to the rows of its keys. */
public final class Event {
    private final FeaturePlan plan;
    private final long time;

    /** By group, with 0 for a missing key. */
    final long[] keys;

    /** By tally. A list has 1 if it gets its text. */
    final double[] amounts;

    final @Nullable String[] texts;

    Event(FeaturePlan plan, long time, long[] keys) {
        this.plan = plan;
        this.time = time;
        this.keys = keys;
        amounts = new double[plan.tallies.size()];
        texts = new String[amounts.length];
    }

    /** One that adds nothing to the totals yet. */
    public static Event ofTotals(FeaturePlan plan, long time) {
        long[] keys = new long[plan.groups.size()];
        keys[plan.groups()] = FeaturePlan.TOTALS;
        return new Event(plan, time, keys);
    }

    /** Takes over what the other adds to the totals. Those are whole numbers, so the order does not matter. */
    public void addTotalsOf(Event other) {
        IntArrayList ofTotals = plan.groups.get(plan.groups()).tallies();
        for (int at = 0; at < ofTotals.size(); at++) {
            amounts[ofTotals.getInt(at)] += other.amounts[ofTotals.getInt(at)];
        }
    }

    public long time() {
        return time;
    }

    public long step() {
        return plan.stepOf(time);
    }

    public long key(int group) {
        return keys[group];
    }

    public boolean addsTo(int group) {
        IntArrayList own = plan.groups.get(group).tallies();
        for (int at = 0; at < own.size(); at++) {
            if (amounts[own.getInt(at)] != 0) {
                return true;
            }
        }
        return false;
    }

    /** The same keys at this time, with nothing to add. */
    public Event emptiedAt(long when) {
        return new Event(plan, when, keys);
    }

    /** Of an impression whose labels come later, the part that needs none of them. */
    public Event withoutLabels() {
        return part(-1, 0, time);
    }

    /** Of such an impression, the part that this label makes count, at the given time. */
    public Event part(int head, float label, long when) {
        Event part = new Event(plan, when, keys);
        for (int at = 0; at < amounts.length; at++) {
            Tally tally = plan.tallies.get(at);
            boolean counts = tally.label() == head;
            for (Condition condition : tally.conditions()) {
                counts &= condition.label() < 0 || condition.holdsFor(label);
            }
            if (counts) {
                part.amounts[at] = amounts[at] * (tally.columnLabel() < 0 ? 1 : label);
                part.texts[at] = texts[at];
            }
        }
        return part;
    }

    /** Events of one time are added in the order of this number, since a sum of floats depends on its order. */
    public long content() {
        return HashCommon.murmurHash3(((long) Arrays.hashCode(amounts) << Integer.SIZE)
                + 31L * Arrays.hashCode(keys)
                + Arrays.hashCode(texts));
    }

    public void write(DataOutput out) throws IOException {
        write(0, keys.length, out);
    }

    /** Leaves all other groups out. */
    public void write(int group, DataOutput out) throws IOException {
        write(group, group + 1, out);
    }

    /** By tags, so that a job with other features can read it. Each list ends with a false. */
    private void write(int from, int to, DataOutput out) throws IOException {
        out.writeLong(time);
        for (int group = from; group < to; group++) {
            if (keys[group] != 0) {
                out.writeBoolean(true);
                out.writeInt(plan.groups.get(group).tag());
                out.writeLong(keys[group]);
                writeAmounts(plan.groups.get(group).tallies(), out);
            }
        }
        out.writeBoolean(false);
    }

    private void writeAmounts(IntArrayList own, DataOutput out) throws IOException {
        for (int at = 0; at < own.size(); at++) {
            int tally = own.getInt(at);
            if (amounts[tally] != 0) {
                out.writeBoolean(true);
                out.writeInt(plan.tallies.get(tally).tag());
                out.writeDouble(amounts[tally]);
                out.writeUTF(Objects.requireNonNullElse(texts[tally], ""));
            }
        }
        out.writeBoolean(false);
    }

    public static Event read(FeaturePlan plan, DataInput in) throws IOException {
        Event event = new Event(plan, in.readLong(), new long[plan.groups.size()]);
        while (in.readBoolean()) {
            int group = plan.numberOf(in.readInt());
            long key = in.readLong();
            if (group >= 0) {
                event.keys[group] = key;
            }
            while (in.readBoolean()) {
                int tally = plan.numberOf(in.readInt());
                double amount = in.readDouble();
                String text = in.readUTF();
                if (tally >= 0) {
                    event.amounts[tally] = amount;
                    event.texts[tally] = text.isEmpty() ? null : text;
                }
            }
        }
        return event;
    }
}
