package dev.flinkps.ml.internal.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.table.FeatureCells;
import dev.flinkps.ml.spec.FeatureSpec;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one key has had. The events of its latest step are kept apart from the earlier ones, so it gives exact values for that step and for all
 * later ones. An event may come late, and then counts as if it had come in time.
 *
 * <pre>int group's tag, long step, and for each tally: int tag, int bytes, and two doubles or for each last value long time, short bytes, text</pre>
 */
public final class FeatureRow {
    private static final long NO_STEP = Long.MIN_VALUE;
    private static final Comparator<Value> OLDEST_FIRST =
            Comparator.comparingLong(Value::time).thenComparing(Value::text);

    /** What the heap needs for a row, for each of its tallies, and for a last value beside its text. */
    private static final int ROW_BYTES = 120;

    private static final int TALLY_BYTES = 24;
    private static final int VALUE_BYTES = 80;

    private record Value(long time, String text) {}

    private final FeaturePlan plan;
    private final int group;
    private long step = NO_STEP;

    /** For each of the group's tallies: the sum of the earlier steps, decayed to this one, and then the sum of this step. */
    private final double[] sums;

    private final @Nullable List<Value>[] lists;

    @SuppressWarnings("unchecked") // Java has no arrays of a generic type.
    public FeatureRow(FeaturePlan plan, int group) {
        this.plan = plan;
        this.group = group;
        sums = new double[2 * members().size()];
        lists = (List<Value>[]) new List<?>[members().size()];
    }

    private IntArrayList members() {
        return plan.groups.get(group).tallies();
    }

    private Tally tallyAt(int member) {
        return plan.tallies.get(members().getInt(member));
    }

    /** Whether it has events of a later step, and so can no longer tell what this one saw. */
    public boolean isAfter(long other) {
        return step > other;
    }

    /** Says whether that has changed the row. */
    public boolean add(Event event) {
        if (!event.addsTo(group)) {
            return false;
        }
        long own = event.step();
        if (own > step) {
            for (int member = 0; member < lists.length; member++) {
                sums[2 * member] = sumAt(member, own);
                sums[2 * member + 1] = 0;
            }
            step = own;
        }
        for (int member = 0; member < lists.length; member++) {
            double amount = event.amounts[members().getInt(member)];
            String text = event.texts[members().getInt(member)];
            if (text != null) {
                insert(member, new Value(event.time(), text));
            } else if (own == step) {
                sums[2 * member + 1] += amount;
            } else {
                sums[2 * member] += tallyAt(member).decayed(amount, step - own);
            }
        }
        return true;
    }

    /** Keeps the newest of the earlier steps, and as many of this one. */
    private void insert(int member, Value value) {
        List<Value> list = lists[member] == null ? new ArrayList<>(2) : requireNonNull(lists[member]);
        lists[member] = list;
        int place = Collections.binarySearch(list, value, OLDEST_FIRST);
        list.add(place < 0 ? -place - 1 : place, value);
        int length = tallyAt(member).length();
        int earlier = countBefore(list, step);
        list.subList(earlier, Math.max(earlier, list.size() - length)).clear();
        list.subList(0, Math.max(0, earlier - length)).clear();
    }

    private int countBefore(List<Value> list, long other) {
        int count = list.size();
        while (count > 0 && plan.stepOf(list.get(count - 1).time) >= other) {
            count--;
        }
        return count;
    }

    /** A step before the row's own gets the values of that. */
    private double sumAt(int member, long other) {
        return other <= step || step == NO_STEP
                ? tallyAt(member).decayed(sums[2 * member], 0)
                : tallyAt(member).decayed(sums[2 * member] + sums[2 * member + 1], other - step);
    }

    private List<String> lastAt(int member, long other) {
        List<Value> list = lists[member];
        if (list == null) {
            return List.of();
        }
        Tally tally = tallyAt(member);
        long seen = Math.max(step, other);
        int end = countBefore(list, seen);
        List<String> texts = new ArrayList<>();
        for (Value value : list.subList(Math.max(0, end - tally.length()), end)) {
            if (seen - plan.stepOf(value.time) <= tally.steps()) {
                texts.add(value.text);
            }
        }
        return texts;
    }

    /** Whether this step and all later ones would see nothing of it. */
    public boolean hasDecayedBy(long other) {
        for (int member = 0; member < lists.length; member++) {
            if (other <= step
                    || sumAt(member, other) != 0
                    || !lastAt(member, other).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    /** Of the totals' row: for each feature that is a rate, the rate over all keys. */
    public double[] ratesAt(long other) {
        double[] rates = new double[plan.features.size()];
        for (int feature = 0, member = 0; feature < rates.length; feature++) {
            if (plan.features.get(feature).kind() == FeatureSpec.Kind.RATE) {
                double rows = sumAt(member + 1, other);
                rates[feature] = rows == 0 ? 0 : sumAt(member, other) / rows;
                member += 2;
            }
        }
        return rates;
    }

    /**
     * Sets the cells of its group's features, as a step sees them.
     *
     * @param rates over all keys. Without them the rates stay as they are
     */
    public void fill(long other, double @Nullable [] rates, String[] cells) {
        for (int at = 0, member = 0; at < cells.length; at++) {
            FeaturePlan.Feature feature = plan.features.get(at);
            if (feature.group() != group) {
                continue;
            }
            if (feature.kind() == FeatureSpec.Kind.LAST) {
                cells[at] = FeatureCells.listOf(lastAt(member, other));
            } else if (feature.kind() != FeatureSpec.Kind.RATE) {
                cells[at] = cellOf(sumAt(member, other));
            } else if (rates != null) {
                cells[at] = cellOf((sumAt(member, other) + FeaturePlan.PRIOR_RECORDS * rates[at])
                        / (sumAt(member + 1, other) + FeaturePlan.PRIOR_RECORDS));
            }
            member += feature.kind() == FeatureSpec.Kind.RATE ? 2 : 1;
        }
    }

    private static String cellOf(double value) {
        return value == 0 ? "0" : Float.toString((float) value);
    }

    /** Cells that are all missing. */
    public static String[] noCells(FeaturePlan plan) {
        String[] cells = new String[plan.features.size()];
        Arrays.fill(cells, "");
        return cells;
    }

    /** About what it takes on the heap. */
    public int heapBytes() {
        int bytes = ROW_BYTES + TALLY_BYTES * lists.length;
        for (List<Value> list : lists) {
            for (int at = 0; list != null && at < list.size(); at++) {
                bytes += VALUE_BYTES + list.get(at).text.length();
            }
        }
        return bytes;
    }

    public byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(3 * heapBytes())
                .putInt(plan.groups.get(group).tag())
                .putLong(step);
        for (int member = 0; member < lists.length; member++) {
            int start = out.putInt(tallyAt(member).tag()).putInt(0).position();
            List<Value> list = lists[member];
            if (tallyAt(member).length() == 0) {
                out.putDouble(sums[2 * member]).putDouble(sums[2 * member + 1]);
            } else if (list != null) {
                for (Value value : list) {
                    byte[] text = value.text.getBytes(UTF_8);
                    out.putLong(value.time).putShort((short) text.length).put(text);
                }
            }
            out.putInt(start - Integer.BYTES, out.position() - start);
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    /** It leaves out what the plan no longer has, and is null if that is the whole group. */
    public static @Nullable FeatureRow decode(FeaturePlan plan, byte[] stored) {
        ByteBuffer in = ByteBuffer.wrap(stored);
        int group = plan.numberOf(in.getInt());
        if (group < 0) {
            return null;
        }
        FeatureRow row = new FeatureRow(plan, group);
        row.step = in.getLong();
        while (in.hasRemaining()) {
            int member = row.members().indexOf(plan.numberOf(in.getInt()));
            int end = in.getInt() + in.position();
            if (member >= 0) {
                row.read(member, in, end);
            }
            in.position(end);
        }
        return row;
    }

    private void read(int member, ByteBuffer in, int end) {
        if (tallyAt(member).length() == 0) {
            sums[2 * member] = in.getDouble();
            sums[2 * member + 1] = in.getDouble();
            return;
        }
        List<Value> list = new ArrayList<>();
        while (in.position() < end) {
            long time = in.getLong();
            byte[] text = new byte[in.getShort()];
            in.get(text);
            list.add(new Value(time, new String(text, UTF_8)));
        }
        lists[member] = list;
    }

    /** The stored row, or an empty one. */
    public static FeatureRow of(FeaturePlan plan, int group, byte @Nullable [] stored) {
        FeatureRow row = stored == null ? null : decode(plan, stored);
        return row == null || row.group != group ? new FeatureRow(plan, group) : row;
    }
}
