package dev.flinkps.ml.internal.roll;

import dev.flinkps.ml.internal.events.Event;
import dev.flinkps.ml.internal.events.FeaturePlan;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** For each step, how many events it has had, and what they add to the totals over all keys. */
public final class StepTotals {
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

    /** As in the join, a leap in time is real only if so many events follow it. A short log needs a share of its events. */
    private static final int EVENTS_FOR_A_LEAP = 250;

    private static final int SHARE_FOR_A_LEAP = 20;
    private static final int USUAL_GAPS = 20;

    private static final class Step {
        final Event totals;
        long events;

        Step(Event totals) {
            this.totals = totals;
        }
    }

    private final FeaturePlan plan;
    private final TreeMap<Long, Step> steps = new TreeMap<>();

    public StepTotals(FeaturePlan plan) {
        this.plan = plan;
    }

    public void add(Event event) {
        add(event, 1);
    }

    private void add(Event event, long count) {
        Step step = steps.computeIfAbsent(event.step(), number -> new Step(Event.ofTotals(plan, plan.startOf(number))));
        step.totals.addTotalsOf(event);
        step.events += count;
    }

    public boolean isEmpty() {
        return steps.isEmpty();
    }

    /** Removes the first step unless it is later than this one, and returns its totals. */
    public @Nullable Event poll(long latest) {
        return steps.isEmpty() || steps.firstKey() > latest
                ? null
                : steps.pollFirstEntry().getValue().totals;
    }

    /**
     * For a log that has ended: its last step, without the few events that wrong clocks have put far beyond the others. They would make all
     * features decay away.
     */
    public long lastTrueStep(long now, long otherwise) {
        List<Map.Entry<Long, Step>> all =
                List.copyOf(steps.headMap(plan.stepOf(now + DAY_MILLIS), true).entrySet());
        if (all.size() < 2) {
            return all.isEmpty() ? otherwise : all.get(0).getKey();
        }
        long[] gaps = new long[Math.min(all.size() - 1, 4 * EVENTS_FOR_A_LEAP)];
        Arrays.setAll(
                gaps,
                back -> all.get(all.size() - 1 - back).getKey()
                        - all.get(all.size() - 2 - back).getKey());
        long usual = Arrays.stream(gaps)
                .sorted()
                .skip((gaps.length - 1) / 2)
                .findFirst()
                .orElseThrow();
        long few = Math.min(
                EVENTS_FOR_A_LEAP,
                all.stream().mapToLong(step -> step.getValue().events).sum() / SHARE_FOR_A_LEAP);
        int last = all.size() - 1;
        long after = 0;
        for (int back = 0; back < gaps.length && after <= few; back++) {
            after += all.get(all.size() - 1 - back).getValue().events;
            if (after <= few && plan.startOf(gaps[back]) > DAY_MILLIS && gaps[back] > USUAL_GAPS * usual) {
                last = all.size() - 2 - back;
            }
        }
        return all.get(last).getKey();
    }

    public void write(DataOutput out) throws IOException {
        out.writeInt(steps.size());
        for (Step step : steps.values()) {
            step.totals.write(out);
            out.writeLong(step.events);
        }
    }

    /** Adds what another has written. */
    public void addFrom(DataInput in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            add(Event.read(plan, in), in.readLong());
        }
    }
}
