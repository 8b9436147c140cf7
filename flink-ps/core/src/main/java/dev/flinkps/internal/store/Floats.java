package dev.flinkps.internal.store;

/** Loops over rows inside larger arrays. */
public final class Floats {
    private Floats() {}

    /** {@code System.arraycopy}, without its cost for the common rows of one float. */
    public static void copy(float[] from, int fromOffset, float[] to, int toOffset, int length) {
        if (length == 1) {
            to[toOffset] = from[fromOffset];
        } else {
            System.arraycopy(from, fromOffset, to, toOffset, length);
        }
    }

    public static boolean allFinite(float[] values, int offset, int length) {
        if (length == 1) {
            return Float.isFinite(values[offset]);
        }
        for (int i = 0; i < length; i++) {
            if (!Float.isFinite(values[offset + i])) {
                return false;
            }
        }
        return true;
    }
}
