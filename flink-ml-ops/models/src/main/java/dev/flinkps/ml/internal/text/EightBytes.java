package dev.flinkps.ml.internal.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Works on up to eight bytes of text at once, in a long whose lowest byte is the first. Cells are short and differ in length, so
 * a loop over their bytes would spend its time on setting up and on a mispredicted end.
 */
public final class EightBytes {
    public static final long FNV_PRIME = 0x100000001b3L;
    public static final long HIGH_BITS = 0x8080808080808080L;
    private static final long ONES = 0x0101010101010101L;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private EightBytes() {}

    public static long at(byte[] bytes, int offset) {
        return (long) WORDS.get(bytes, offset);
    }

    /** Has one bit for each of the bytes that are {@code wanted}, the first in bit 0. */
    public static long placesOf(long word, int wanted) {
        long others = word ^ (wanted * ONES);
        long hits = ~(((others & ~HIGH_BITS) + ~HIGH_BITS) | others) & HIGH_BITS;
        return (hits * 0x0002040810204081L) >>> 56;
    }

    /** Has one of {@link #HIGH_BITS} if any byte is {@code wanted}, and perhaps lower bits anyway. */
    public static long signOf(long word, int wanted) {
        long others = word ^ (wanted * ONES);
        return (others - ONES) & ~others;
    }

    public static byte[] fill(byte[] bytes, long word) {
        WORDS.set(bytes, 0, word);
        return bytes;
    }

    /** Up to eight bytes of a text, with zeros after them. */
    public static long between(byte[] text, int from, int to) {
        long word = from <= text.length - Long.BYTES
                ? at(text, from)
                : at(Arrays.copyOfRange(text, from, from + Long.BYTES), 0);
        return word & firstBytes(to - from);
    }

    /** The bits of so many bytes. It shifts twice, since a shift by all 64 bits would be none. */
    private static long firstBytes(int count) {
        return ~((-1L << (4 * count)) << (4 * count));
    }

    /** The bytes up to the last that is not 0. */
    public static int lengthOf(long word) {
        return Long.BYTES - (Long.numberOfLeadingZeros(word) >>> 3);
    }

    /** Whether the first {@code length} bytes are. */
    public static boolean areDigits(long word, int length) {
        long digits = (word ^ ('0' * ONES)) & firstBytes(length);
        return (((digits + 0x76 * ONES) | digits) & HIGH_BITS) == 0;
    }

    /** The first {@code length} bytes as a number, or -1 unless they are all digits. */
    public static long digits(long word, int length) {
        if (!areDigits(word, length)) {
            return -1;
        }
        long digits = (word ^ ('0' * ONES)) << (Long.SIZE - Byte.SIZE * length);
        long pairs = ((digits * (1 + (10 << 8))) >>> 8) & 0x00ff00ff00ff00ffL;
        long fours = ((pairs * (1 + (100 << 16))) >>> 16) & 0x0000ffff0000ffffL;
        return (fours * (1 + (10_000L << 32))) >>> 32;
    }

    /** Extends a key by all eight bytes, as {@code Keys.extend} does. */
    public static long extend(long key, long word) {
        long hash = key;
        for (int index = 0; index < Long.BYTES; index++) {
            hash = step(hash, word, index);
        }
        return hash;
    }

    /** The same for the first {@code length} bytes, from one to four. */
    public static long extendByFew(long key, long word, int length) {
        long hash = step(key, word, 0);
        hash = stepWithin(hash, word, 1, length);
        hash = stepWithin(hash, word, 2, length);
        return stepWithin(hash, word, 3, length);
    }

    private static long stepWithin(long hash, long word, int index, int length) {
        return hash ^ ((hash ^ step(hash, word, index)) & ((index - length) >> 31));
    }

    private static long step(long hash, long word, int index) {
        return (hash ^ ((word >>> (Byte.SIZE * index)) & 0xff)) * FNV_PRIME;
    }
}
