package dev.flinkps.ml.internal.parquet;

import dev.flinkps.ml.internal.text.EightBytes;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Decodes levels or a dictionary's ids, many at a time. A run repeats one number, or packs groups of eight. */
final class Runs implements Page.Levels {
    private final byte[] bytes;
    private final int end;
    private final int bits;
    private final int[] one = new int[1];

    private int nextRun;
    private long leftInRun;
    private boolean packed;
    private int repeated;
    private long bit;

    Runs(ByteBuffer runs, int bits) throws IOException {
        if (bits > Integer.SIZE) {
            throw new IOException("A page's numbers have " + bits + " bits.");
        }
        bytes = runs.array();
        nextRun = runs.arrayOffset() + runs.position();
        end = nextRun + runs.remaining();
        this.bits = bits;
    }

    @Override
    public int next() throws IOException {
        read(one, 1);
        return one[0];
    }

    @Override
    public void read(int[] into, int count) throws IOException {
        for (int done = 0; done < count; ) {
            while (leftInRun == 0) {
                startRun();
            }
            int to = done + (int) Math.min(leftInRun, count - done);
            if (packed) {
                unpack(into, done, to);
            } else {
                Arrays.fill(into, done, to, repeated);
            }
            leftInRun -= to - done;
            done = to;
        }
    }

    @Override
    public boolean skipIfAll(int level, int count) throws IOException {
        while (leftInRun == 0) {
            startRun();
        }
        boolean all = !packed && repeated == level && leftInRun >= count;
        leftInRun -= all ? count : 0;
        return all;
    }

    private void startRun() throws IOException {
        int head = 0;
        for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
            next = nextByte();
            head |= (next & 0x7f) << shift;
        }
        packed = (head & 1) == 1;
        leftInRun = (head >>> 1) * (packed ? 8L : 1L);
        if (packed) {
            bit = (long) Byte.SIZE * nextRun;
            // Some writers leave out the padding of their last group.
            nextRun += (int) Math.min((long) (head >>> 1) * bits, end - nextRun);
        } else {
            repeated = 0;
            for (int shift = 0; shift < bits; shift += Byte.SIZE) {
                repeated |= nextByte() << shift;
            }
        }
    }

    private int nextByte() throws EOFException {
        if (nextRun == end) {
            throw endsEarly();
        }
        return bytes[nextRun++] & 0xff;
    }

    private void unpack(int[] into, int from, int to) throws EOFException {
        long mask = (1L << bits) - 1;
        long at = bit;
        bit += (long) bits * (to - from);
        if (bit > (long) Byte.SIZE * end) {
            throw endsEarly();
        }
        if (bit >>> 3 <= bytes.length - Long.BYTES) {
            for (int i = from; i < to; i++, at += bits) {
                into[i] = (int) (EightBytes.at(bytes, (int) (at >>> 3)) >>> (at & 7) & mask);
            }
        } else {
            for (int i = from; i < to; i++, at += bits) {
                into[i] = (int) (lastBytes((int) (at >>> 3)) >>> (at & 7) & mask);
            }
        }
    }

    private long lastBytes(int from) {
        long word = 0;
        for (int at = Math.min(end, from + Long.BYTES) - 1; at >= from; at--) {
            word = word << Byte.SIZE | (bytes[at] & 0xff);
        }
        return word;
    }

    private static EOFException endsEarly() {
        return new EOFException("A page ends before its entries do.");
    }
}
