package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.Base64;
import java.util.BitSet;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * For the library's own jobs: where a topic goes on after the files of a {@link Backfill}. Records are not sorted by their time, so an export has a
 * ragged end.
 *
 * @param time before which the topic has no more records
 * @param starts by partition, the offset of the first record that the files lack
 * @param skipped by partition, those after that which they have, counted from there
 */
public record Seam(long time, long[] starts, BitSet[] skipped) implements Serializable {
    private static final int VERSION = 1;

    long startOf(int partition) {
        return partition < starts.length ? starts[partition] : 0;
    }

    boolean skips(int partition, long offset) {
        return partition < starts.length
                && offset >= starts[partition]
                && offset - starts[partition] < skipped[partition].length()
                && skipped[partition].get((int) (offset - starts[partition]));
    }

    /** As a spec stores it. */
    public String toText() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new DeflaterOutputStream(bytes))) {
            out.writeInt(VERSION);
            out.writeLong(time);
            out.writeInt(starts.length);
            for (int partition = 0; partition < starts.length; partition++) {
                byte[] bits = skipped[partition].toByteArray();
                out.writeLong(starts[partition]);
                out.writeInt(bits.length);
                out.write(bits);
            }
        }
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());
    }

    public static Seam ofText(String text) throws IOException {
        try (DataInputStream in = new DataInputStream(new InflaterInputStream(
                new ByteArrayInputStream(Base64.getUrlDecoder().decode(text))))) {
            if (in.readInt() != VERSION) {
                throw new BadInputException("The backfill is from a later release. Upgrade flink-ps.");
            }
            long time = in.readLong();
            long[] starts = new long[in.readInt()];
            BitSet[] skipped = new BitSet[starts.length];
            for (int partition = 0; partition < starts.length; partition++) {
                starts[partition] = in.readLong();
                skipped[partition] = BitSet.valueOf(in.readNBytes(in.readInt()));
            }
            return new Seam(time, starts, skipped);
        }
    }
}
