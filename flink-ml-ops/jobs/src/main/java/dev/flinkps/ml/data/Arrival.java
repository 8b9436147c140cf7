package dev.flinkps.ml.data;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * What a stream's source makes of a record: one of the first four, or none of them in a signal.
 *
 * @param entry a record or a label as the features from events take it
 * @param time of an impression or a label, in milliseconds since 1970
 * @param counts the names of the {@link InputCounts} that the record adds to
 * @param isHistory whether it is from the files of a {@link Backfill}, whose times come in any order
 */
record Arrival(
        @Nullable SparseExample example,
        @Nullable Label label,
        @Nullable DeadLetter deadLetter,
        byte @Nullable [] entry,
        long time,
        List<String> counts,
        boolean isHistory) {
    static final TypeInformation<Arrival> TYPE = CodecTypes.of(Arrival.class, new ArrivalCodec());
    static final long NO_TIME = Long.MIN_VALUE;

    /** Signals that all files have been read which a watched folder had at one time. */
    static final Arrival CAUGHT_UP = new Arrival(null, null, null, 0);

    /** Signals that a reader has read all of its input. Flink's own signs of the end also come when a job is drained. */
    static final Arrival END = new Arrival(null, null, null, Long.MAX_VALUE);

    Arrival(@Nullable SparseExample example, @Nullable Label label, @Nullable DeadLetter deadLetter, long time) {
        this(example, label, deadLetter, null, time);
    }

    Arrival(
            @Nullable SparseExample example,
            @Nullable Label label,
            @Nullable DeadLetter deadLetter,
            byte @Nullable [] entry,
            long time) {
        this(example, label, deadLetter, entry, time, List.of(), false);
    }

    /** For a record that is only counted. */
    static Arrival counted(String name) {
        return new Arrival(null, null, null, null, NO_TIME, List.of(name), false);
    }

    /** Signals that the files of a backfill have been read, and that the topic has no records before this time. */
    static Arrival seamAt(long time) {
        return new Arrival(null, null, null, null, time, List.of(), true);
    }

    boolean isSeam() {
        return isHistory && !isEvent();
    }

    Arrival counting(List<String> names) {
        return names.isEmpty() ? this : new Arrival(example, label, deadLetter, entry, time, names, isHistory);
    }

    /** A file may spell its numbers in a way of its own, so no cell of it may stay unread. */
    Arrival asHistory() {
        return isEvent()
                ? new Arrival(example == null ? null : example.writtenOut(), label, null, entry, time, counts, true)
                : this;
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
            out.writeBoolean(arrival.isHistory);
            out.writeInt(arrival.counts.size());
            for (String name : arrival.counts) {
                out.writeUTF(name);
            }
        }

        @Override
        public Arrival read(DataInput in, int version) throws IOException {
            // It is only ever in flight, so it has today's layout.
            int kind = in.readByte();
            byte[] entry = kind == 4 ? new byte[in.readInt()] : null;
            if (entry != null) {
                in.readFully(entry);
            }
            SparseExample example = kind == 1 ? SparseExample.CODEC.read(in, SparseExample.CODEC.version()) : null;
            Label label = kind == 2 ? Label.CODEC.read(in, Label.CODEC.version()) : null;
            DeadLetter letter = kind == 3 ? new DeadLetter.LetterCodec().read(in, version) : null;
            long time = in.readLong();
            boolean isHistory = in.readBoolean();
            List<String> counts = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                counts.add(in.readUTF());
            }
            return new Arrival(example, label, letter, entry, time, counts, isHistory);
        }
    }
}
