package dev.flinkps.ml.data;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * What a stream's source makes of a record: one of the first four, or none of them in a signal.
 *
 * @param entry a record or a label as the features from events take it
 * @param time of an impression or a label, in milliseconds since 1970
 */
record Arrival(
        @Nullable SparseExample example,
        @Nullable Label label,
        @Nullable DeadLetter deadLetter,
        byte @Nullable [] entry,
        long time) {
    static final TypeInformation<Arrival> TYPE = CodecTypes.of(Arrival.class, new ArrivalCodec());
    static final long NO_TIME = Long.MIN_VALUE;

    /** Signals that all files have been read which a watched folder had at one time. */
    static final Arrival CAUGHT_UP = new Arrival(null, null, null, 0);

    /** Signals that a reader has read all of its input. Flink's own signs of the end also come when a job is drained. */
    static final Arrival END = new Arrival(null, null, null, Long.MAX_VALUE);

    Arrival(@Nullable SparseExample example, @Nullable Label label, @Nullable DeadLetter deadLetter, long time) {
        this(example, label, deadLetter, null, time);
    }

    static Arrival of(DeadLetter letter) {
        return new Arrival(null, null, letter, NO_TIME);
    }

    static Arrival of(SparseExample example, long time) {
        return new Arrival(example, null, null, time);
    }

    /** Whether it is an example or a label. */
    boolean isEvent() {
        return example != null || label != null || entry != null;
    }

    private record ArrivalCodec() implements Codec<Arrival> {
        @Override
        public void write(Arrival arrival, DataOutput out) throws IOException {
            out.writeByte(
                    arrival.example != null
                            ? 1
                            : arrival.label != null
                                    ? 2
                                    : arrival.deadLetter != null ? 3 : arrival.entry != null ? 4 : 0);
            if (arrival.example != null) {
                SparseExample.CODEC.write(arrival.example, out);
            } else if (arrival.label != null) {
                Label.CODEC.write(arrival.label, out);
            } else if (arrival.deadLetter != null) {
                new DeadLetter.LetterCodec().write(arrival.deadLetter, out);
            } else if (arrival.entry != null) {
                out.writeInt(arrival.entry.length);
                out.write(arrival.entry);
            }
            out.writeLong(arrival.time);
        }

        @Override
        public Arrival read(DataInput in, int version) throws IOException {
            // It is only ever in flight, so it has today's layout.
            int kind = in.readByte();
            byte[] entry = kind == 4 ? new byte[in.readInt()] : null;
            if (entry != null) {
                in.readFully(entry);
            }
            return new Arrival(
                    kind == 1 ? SparseExample.CODEC.read(in, SparseExample.CODEC.version()) : null,
                    kind == 2 ? Label.CODEC.read(in, Label.CODEC.version()) : null,
                    kind == 3 ? new DeadLetter.LetterCodec().read(in, version) : null,
                    entry,
                    in.readLong());
        }
    }
}
