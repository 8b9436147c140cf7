package dev.flinkps.ml.labels;

import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.queue.TimeQueue;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the join knows of one id. The impression itself waits in a {@link TimeQueue}.
 *
 * @param time that of the impression, if one has come
 * @param features a hash of the impression's keys
 * @param label null before one has come, and after the window
 * @param tallied whether the {@link Tally} has the impression, which it lacks for those of format 1
 * @param keptUntil the latest {@linkplain #expiry expiry} of what was known before
 */
record Known(
        Stage stage, long time, long features, @Nullable Label label, long labelTime, boolean tallied, long keptUntil) {
    static final Known NOTHING = new Known(Stage.NO_IMPRESSION, 0, 0, null, 0, false, Long.MIN_VALUE);

    /** Checkpoints store the ordinals. */
    enum Stage {
        NO_IMPRESSION,
        OPEN,
        CLOSED,
        /** A further label is a repeat. */
        CLOSED_AND_LABELLED;

        static final List<Stage> ALL = List.of(values());
    }

    /** Checkpoints depend on it. */
    static long featuresOf(SparseExample impression) {
        long hash = impression.size();
        for (long key : impression.flat().keys()) {
            hash = Long.rotateLeft(hash, 23) + key * 0x9e3779b97f4a7c15L;
        }
        return hash;
    }

    Known with(SparseExample shown, long shownAt) {
        return new Known(Stage.OPEN, shownAt, featuresOf(shown), label, labelTime, true, keptUntil);
    }

    Known with(Label better, long at) {
        return new Known(stage, time, features, better, at, tallied, keptUntil);
    }

    Known closed(boolean labelled) {
        return new Known(labelled ? Stage.CLOSED_AND_LABELLED : Stage.CLOSED, time, 0, null, 0, false, keptUntil);
    }

    /** When all this is forgotten. */
    long expiry(JoinRules rules) {
        return stage == Stage.NO_IMPRESSION ? rules.givenUp(labelTime) : rules.forgotten(time);
    }

    /** What is left once the clock has come so far. So nothing has to be written when a window ends, or an id is forgotten. */
    Known at(long clock, JoinRules rules) {
        if (clock >= expiry(rules)) {
            return new Known(Stage.NO_IMPRESSION, 0, 0, null, 0, false, keptUntil);
        }
        return stage == Stage.OPEN && clock >= rules.endOfWindow(time) ? closed(label != null) : this;
    }

    /** The label, if it is within the impression's window. */
    @Nullable
    Label match(JoinRules rules) {
        return rules.isInTime(labelTime, time) ? label : null;
    }

    /** The impression's label, if its window ended now. */
    float outcome(JoinRules rules) {
        Label match = match(rules);
        return match == null ? 0 : match.value();
    }

    /** Of an id's labels, the earliest that is not 0 counts. The order of their arrival does not matter. */
    static boolean beats(Label one, long time, Label other, long otherTime) {
        if ((one.value() == 0) != (other.value() == 0)) {
            return other.value() == 0;
        }
        return time != otherTime ? time < otherTime : one.value() > other.value();
    }

    @SuppressWarnings("EnumOrdinal") // The enum says that checkpoints store its ordinals.
    void write(DataOutput out) throws IOException {
        out.writeByte(stage.ordinal());
        out.writeLong(time);
        out.writeLong(features);
        out.writeByte(label == null ? 0 : Label.CODEC.version());
        if (label != null) {
            Label.CODEC.write(label, out);
            out.writeLong(labelTime);
        }
        out.writeBoolean(tallied);
    }

    static Known read(DataInput in, long keptUntil) throws IOException {
        Stage stage = Stage.ALL.get(in.readByte());
        long time = in.readLong();
        long features = in.readLong();
        int ofLabel = in.readByte();
        Label label = ofLabel == 0 ? null : Label.CODEC.read(in, ofLabel);
        return new Known(stage, time, features, label, label == null ? 0 : in.readLong(), in.readBoolean(), keptUntil);
    }
}
