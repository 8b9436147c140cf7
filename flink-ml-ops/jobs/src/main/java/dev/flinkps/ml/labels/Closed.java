package dev.flinkps.ml.labels;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import dev.flinkps.ml.data.SparseExample;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * An impression whose window has ended, with the label that it got or 0.
 *
 * @param seenUntil how far the labels had come then, which is before the window's end if the join gave up waiting for them
 */
record Closed(SparseExample example, long time, long seenUntil) {
    /** Formats 1 and 2 stored it so, and their savepoints name the codec. */
    static final TypeInformation<Closed> TYPE = CodecTypes.of(Closed.class, new ClosedCodec());

    private record ClosedCodec() implements Codec<Closed> {
        @Override
        public void write(Closed closed, DataOutput out) throws IOException {
            out.writeByte(SparseExample.CODEC.version());
            SparseExample.CODEC.write(closed.example, out);
            out.writeLong(closed.time);
            out.writeLong(closed.seenUntil);
        }

        @Override
        public Closed read(DataInput in, int version) throws IOException {
            return new Closed(SparseExample.CODEC.read(in, in.readByte()), in.readLong(), in.readLong());
        }
    }
}
