package dev.flinkps.internal.labels;

import dev.flinkps.internal.labels.Stretch.Share;
import dev.flinkps.internal.settings.Limits;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Knows what the labels usually are, and whether they have left that range. An outage never counts as usual, however long it lasts. */
final class LabelRange {
    /** With fewer events than this, the usual labels may themselves be those of an outage. */
    private static final int FEW_EVENTS = 20;

    /** Numbers are out of range if their typical size has changed by this factor, and by twice its spread. */
    private static final double SIZE_FACTOR = 10;

    private static final int SIZES_BEYOND = 200;

    private Stretch usual;

    /** The slices since evidence began to gather. They become usual if it comes to nothing. */
    private Stretch doubtful = Stretch.NONE;

    private final List<ShareWatch> watches = new ArrayList<>();
    private Evidence resized = new Evidence();
    private String fault = "";

    LabelRange(Stretch usual) {
        this.usual = usual;
    }

    Stretch usual() {
        return usual;
    }

    /** Returns false if events have begun that the usual labels all but lacked. This range is then of no further use. */
    boolean add(Stretch slice) {
        int classes = slice.classes();
        List<Share> now = slice.shares(classes);
        List<Share> before = usual.shares(classes);
        boolean wasOut = isOut();
        for (int i = 0; i < now.size(); i++) {
            if (i == watches.size()) {
                watches.add(new ShareWatch());
            }
            ShareWatch watch = watches.get(i);
            boolean lacked = before.get(i).events() < FEW_EVENTS;
            boolean fell = watch.falls(now.get(i), before.get(i));
            // A class that grows, or numbers that vary more, are no sign of a fault.
            boolean rose = (lacked || classes == 2 || watch.rise.isOpen()) && watch.rises(now.get(i), before.get(i));
            if (rose && lacked) {
                return false;
            }
            if ((fell || rose) && !wasOut && fault.isEmpty()) {
                fault = describe(now.get(i), before.get(i), fell);
            }
            if (!isOut()) {
                watch.learnBurstiness(now.get(i));
            }
        }
        watchSize(slice);
        settle(slice, wasOut);
        return true;
    }

    private void watchSize(Stretch slice) {
        if (slice.sized() > 0 && usual.sized() >= SIZES_BEYOND) {
            double allowed = Math.max(StrictMath.log(SIZE_FACTOR), 2 * usual.spreadOfSize());
            boolean beyond = Math.abs(slice.size() - usual.size()) > allowed;
            if (resized.add((double) (beyond ? slice.sized() : -slice.sized()), SIZES_BEYOND) && fault.isEmpty()) {
                fault = "the labels' typical size is " + Limits.shown(StrictMath.exp(slice.size())) + ", where "
                        + Limits.shown(StrictMath.exp(usual.size())) + " is usual";
            }
        }
    }

    private void settle(Stretch slice, boolean wasOut) {
        doubtful = wasOut || isOut() ? Stretch.NONE : doubtful.plus(slice);
        if (!any(Evidence::isOpen)) {
            usual = usual.plus(doubtful);
            doubtful = Stretch.NONE;
        }
        if (!isOut()) {
            fault = "";
        }
    }

    private static String describe(Share now, Share usual, boolean fell) {
        // An outage that began late in the slice has hardly changed its rate.
        String seen = fell && now.rate() > usual.rate() / 4 ? "0%" : percent(now);
        return seen + " of the latest labels " + now.name() + ", where " + percent(usual) + " is usual";
    }

    private static String percent(Share share) {
        return Limits.shown((double) Math.round(1e5 * share.rate()) / 1e3) + "%";
    }

    private boolean any(Predicate<Evidence> test) {
        return test.test(resized) || watches.stream().anyMatch(watch -> test.test(watch.fall) || test.test(watch.rise));
    }

    private boolean isOut() {
        return any(Evidence::isProven);
    }

    boolean isInDoubt() {
        return doubtful.examples() > 0;
    }

    /** How the labels left their range, while they are out of it. */
    Optional<String> fault() {
        return isOut() ? Optional.of(fault) : Optional.empty();
    }

    void write(WireWriter out) {
        out.metrics(usual.metrics()).metrics(doubtful.metrics()).text(fault);
        out.list(watches, watch -> watch.write(out));
        resized.write(out);
    }

    static LabelRange read(WireReader in) {
        LabelRange range = new LabelRange(new Stretch(in.metrics()));
        range.doubtful = new Stretch(in.metrics());
        range.fault = in.text();
        range.watches.addAll(in.list(() -> ShareWatch.read(in)));
        range.resized = Evidence.read(in);
        return range;
    }
}
