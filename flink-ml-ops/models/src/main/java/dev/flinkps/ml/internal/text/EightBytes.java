package dev.flinkps.ml.internal.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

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

    /** Extends a key by all eight bytes, as {@code Keys.extend} does. */
    public static long extend(long key, long word) {
        long hash = key;
        for (int index = 0; index < Long.BYTES; index++) {
            hash = step(hash, word, index);
        }
        return hash;
    }

    private static long step(long hash, long word, int index) {
        return (hash ^ ((word >>> (Byte.SIZE * index)) & 0xff)) * FNV_PRIME;
    }
}
