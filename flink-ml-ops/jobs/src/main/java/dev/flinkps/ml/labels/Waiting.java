package dev.flinkps.ml.labels;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * What the join knows of one id.
 *
 * @param impression null before it has come, and after its window
 * @param time that of the impression, if one has come
 * @param label null before one has come, and after the window
 * @param tallied whether the {@link Tally} has the impression, which it lacks for those of format 1
 */
record Waiting(
        Stage stage,
        @Nullable SparseExample impression,
        long time,
        @Nullable Label label,
        long labelTime,
        boolean tallied) {
    static final TypeInformation<Waiting> TYPE = CodecTypes.of(Waiting.class, new WaitingCodec());
    static final Waiting NOTHING = new Waiting(Stage.NO_IMPRESSION, null, 0, null, 0, false);

    /** Checkpoints store the ordinals. */
    enum Stage {
        NO_IMPRESSION,
        OPEN,
        CLOSED,
        /** A further label is a repeat. */
        CLOSED_AND_LABELLED
    }

    Waiting with(SparseExample shown, long shownAt) {
        return new Waiting(Stage.OPEN, shown, shownAt, label, labelTime, true);
    }

    Waiting with(Label better, long at) {
        return new Waiting(stage, impression, time, better, at, tallied);
    }

    /** The label, if it is within the impression's window. */
    @Nullable
    Label match(JoinRules rules) {
        return rules.isInTime(labelTime, time) ? label : null;
    }

    Closed outcome(JoinRules rules, long seenUntil) {
        Label match = match(rules);
        return new Closed(requireNonNull(impression).withLabel(match == null ? 0 : match.value()), time, seenUntil);
    }

    Waiting closed(boolean labelled) {
        return new Waiting(labelled ? Stage.CLOSED_AND_LABELLED : Stage.CLOSED, null, time, null, 0, false);
    }

    /** Of an id's labels, the earliest that is not 0 counts. The order of their arrival does not matter. */
    static boolean beats(Label one, long time, Label other, long otherTime) {
        if ((one.value() == 0) != (other.value() == 0)) {
            return other.value() == 0;
        }
        return time != otherTime ? time < otherTime : one.value() > other.value();
    }

    @SuppressWarnings("EnumOrdinal") // The enum says that checkpoints store its ordinals.
    private record WaitingCodec() implements Codec<Waiting> {
        @Override
        public void write(Waiting waiting, DataOutput out) throws IOException {
            out.writeByte(waiting.stage.ordinal());
            out.writeLong(waiting.time);
            out.writeByte(waiting.impression == null ? 0 : SparseExample.CODEC.version());
            if (waiting.impression != null) {
                SparseExample.CODEC.write(waiting.impression, out);
            }
            out.writeByte(waiting.label == null ? 0 : Label.CODEC.version());
            if (waiting.label != null) {
                Label.CODEC.write(waiting.label, out);
                out.writeLong(waiting.labelTime);
            }
            out.writeBoolean(waiting.tallied);
        }

        @Override
        public Waiting read(DataInput in, int version) throws IOException {
            Stage stage = Stage.values()[in.readByte()];
            long time = in.readLong();
            int ofImpression = in.readByte();
            SparseExample impression = ofImpression == 0 ? null : SparseExample.CODEC.read(in, ofImpression);
            int ofLabel = in.readByte();
            Label label = ofLabel == 0 ? null : Label.CODEC.read(in, ofLabel);
            return new Waiting(
                    stage,
                    impression,
                    time,
                    label,
                    label == null ? 0 : in.readLong(),
                    version >= 2 && in.readBoolean());
        }

        @Override
        public int version() {
            return 2;
        }
    }
}
