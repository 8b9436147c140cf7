package dev.flinkps.internal.labels;

import dev.flinkps.internal.labels.Stretch.Share;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;

/** Follows one {@link Share} of the labels from slice to slice, and gathers evidence that it has left its usual range. */
final class ShareWatch {
    /** A rate that doubles and halves each day spans a factor of 4, and a run may start at either end of that. */
    private static final double FACTOR = 6;

    /** By how many events the count must be beyond the range, if events come independently. */
    private static final double EVENTS_SHORT = 15;

    private static final double EVENTS_OVER = 30;

    /**
     * How many events must have been due at the recent rate while hardly any came. A few hundred examples can ruin a model, so a total
     * outage must show sooner than the range alone can tell.
     */
    private static final double EVENTS_MISSED = 25;

    /** An event that does come makes up for this many that were missed. */
    private static final double WORTH_OF_EVENT = 12;

    private static final double RECENT_EVENTS = 60;

    private static final double MOST_BURSTINESS = 10;

    /** Until some slices have told more, events are taken to come in small bursts. */
    private static final double FIRST_BURSTINESS = 3;

    private static final int WEIGHT_OF_FIRST = 4;

    final Evidence fall;
    final Evidence rise;
    private double missed;
    private double recentEvents;
    private double recentOf;
    private double pendingEvents;
    private double pendingOf;
    private double lastEvents;
    private double lastOf;
    private double scatter;
    private long slices;

    ShareWatch() {
        this(new Evidence(), new Evidence());
    }

    private ShareWatch(Evidence fall, Evidence rise) {
        this.fall = fall;
        this.rise = rise;
    }

    /** How many times more the counts vary than those of independent events. All margins grow with it. */
    private double burstiness() {
        double mean = (scatter + FIRST_BURSTINESS * WEIGHT_OF_FIRST) / (double) (slices + WEIGHT_OF_FIRST);
        return Math.max(1, Math.min(MOST_BURSTINESS, mean));
    }

    /** Returns whether this slice has proven a fall. */
    boolean falls(Share slice, Share usual) {
        double rate = recentOf == 0 ? usual.atLeast() : Math.min(usual.atLeast(), recentEvents / recentOf);
        double sum =
                Math.min(missed, EVENTS_MISSED * burstiness()) + slice.of() * rate - WORTH_OF_EVENT * slice.events();
        missed = Math.max(sum, slice.silence() * rate);
        pendingEvents += slice.events();
        pendingOf += slice.of();
        if (sum < 0) {
            remember();
        }
        double limit = EVENTS_SHORT * burstiness();
        double shortfall = slice.of() * usual.atLeast() / FACTOR - slice.events();
        return fall.add(missed >= EVENTS_MISSED * burstiness() ? limit : shortfall, limit);
    }

    /** Slices count toward the recent rate only once events have come again, and those of an outage never do. */
    private void remember() {
        if (!fall.isProven()) {
            double kept = Math.min(1, RECENT_EVENTS / (recentEvents + pendingEvents));
            recentEvents = kept * (recentEvents + pendingEvents);
            recentOf = kept * (recentOf + pendingOf);
        }
        pendingEvents = 0;
        pendingOf = 0;
    }

    /** Returns whether this slice has proven a rise. */
    boolean rises(Share slice, Share usual) {
        return rise.add(slice.events() - slice.of() * usual.atMost() * FACTOR, EVENTS_OVER * burstiness());
    }

    /** Compares a slice with the one before it, so that a slow drift does not count as bursts. */
    void learnBurstiness(Share slice) {
        double rate = (slice.events() + lastEvents) / (slice.of() + lastOf);
        if (lastOf > 0 && slice.of() > 0 && rate > 0 && rate < 1) {
            double step = slice.rate() - lastEvents / lastOf;
            double variance = rate * (1 - rate) * (1 / slice.of() + 1 / lastOf);
            // The edge of an outage must not widen the margins by much.
            scatter += Math.min(step * step / variance, 6 * burstiness());
            slices++;
        }
        lastEvents = slice.events();
        lastOf = slice.of();
    }

    void write(WireWriter out) {
        fall.write(out);
        rise.write(out);
        for (double value :
                new double[] {missed, recentEvents, recentOf, pendingEvents, pendingOf, lastEvents, lastOf, scatter}) {
            out.number(Double.doubleToLongBits(value));
        }
        out.number(slices);
    }

    static ShareWatch read(WireReader in) {
        ShareWatch watch = new ShareWatch(Evidence.read(in), Evidence.read(in));
        watch.missed = Double.longBitsToDouble(in.number());
        watch.recentEvents = Double.longBitsToDouble(in.number());
        watch.recentOf = Double.longBitsToDouble(in.number());
        watch.pendingEvents = Double.longBitsToDouble(in.number());
        watch.pendingOf = Double.longBitsToDouble(in.number());
        watch.lastEvents = Double.longBitsToDouble(in.number());
        watch.lastOf = Double.longBitsToDouble(in.number());
        watch.scatter = Double.longBitsToDouble(in.number());
        watch.slices = in.number();
        return watch;
    }
}
