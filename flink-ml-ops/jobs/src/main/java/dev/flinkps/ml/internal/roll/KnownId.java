package dev.flinkps.ml.internal.roll;

import dev.flinkps.ml.internal.events.Event;
import dev.flinkps.ml.internal.events.FeaturePlan;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records and the labels of one id, which it gets in the order of their times. It lets the first of each count. */
public final class KnownId {
    private static final long NEVER = Long.MIN_VALUE;

    /** Takes the events that labels make. */
    public interface Counted {
        void add(Event event) throws IOException;
    }

    /** A label whose time is before that of its impression. */
    private record Early(int head, float value, long until) {}

    private long shownAt = NEVER;
    private long keptUntil = NEVER;

    /** Kept only for the labels that are to come. */
    private @Nullable Event shown;

    /** A bit for each head whose label has counted. */
    private int labelled;

    private List<Early> early = List.of();

    /** Says whether the record is the first with its id. The caller counts its own event. */
    public boolean show(Event event, IdRules rules, Counted counted) throws IOException {
        if (shownAt != NEVER && event.time() < shownAt + rules.memory()) {
            return false;
        }
        shownAt = event.time();
        keptUntil = shownAt + rules.memory();
        shown = rules.hasFeeds() ? event : null;
        labelled = 0;
        for (Early label : early) {
            if (shownAt <= label.until) {
                count(event, label.head, label.value, shownAt, counted);
            }
        }
        early = List.of();
        return true;
    }

    /** Takes a label above 0. */
    public void label(int head, float value, long time, IdRules rules, Counted counted) throws IOException {
        long window = rules.windows().get(head);
        if (shown == null || time >= shownAt + rules.memory()) {
            early = new ArrayList<>(early);
            early.removeIf(other -> other.until < time);
            if (early.stream().noneMatch(other -> other.head == head)) {
                early.add(new Early(head, value, time + 2 * window));
            }
            keptUntil = Math.max(keptUntil, time + 2 * window);
        } else if (time <= shownAt + window) {
            count(shown, head, value, time, counted);
        }
    }

    /** A label never counts before its impression, which would then see it. */
    private void count(Event impression, int head, float value, long time, Counted counted) throws IOException {
        if ((labelled >> head & 1) == 0) {
            labelled |= 1 << head;
            counted.add(impression.part(head, value, Math.max(time, shownAt)));
        }
    }

    /** The time of the record that has counted. */
    public long shownAt() {
        return shownAt;
    }

    public boolean isForgottenBy(long time) {
        return time > keptUntil;
    }

    public void write(DataOutput out) throws IOException {
        out.writeLong(shownAt);
        out.writeLong(keptUntil);
        out.writeInt(labelled);
        out.writeByte(early.size());
        for (Early label : early) {
            out.writeByte(label.head);
            out.writeFloat(label.value);
            out.writeLong(label.until);
        }
        out.writeBoolean(shown != null);
        if (shown != null) {
            shown.write(out);
        }
    }

    public static KnownId read(FeaturePlan plan, DataInput in) throws IOException {
        KnownId known = new KnownId();
        known.shownAt = in.readLong();
        known.keptUntil = in.readLong();
        known.labelled = in.readInt();
        known.early = new ArrayList<>();
        for (int left = in.readByte(); left > 0; left--) {
            known.early.add(new Early(in.readByte(), in.readFloat(), in.readLong()));
        }
        known.shown = in.readBoolean() ? Event.read(plan, in) : null;
        return known;
    }
}
