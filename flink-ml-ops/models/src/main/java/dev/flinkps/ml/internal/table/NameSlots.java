package dev.flinkps.ml.internal.table;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.flinkps.ml.internal.text.EightBytes;
import java.util.Arrays;

/** Finds a row's slot by the bytes of a name, so that a name which comes again needs no string. */
final class NameSlots {
    private static final int LONGEST_NAME = 256;
    private static final long SPREAD = 0x9e3779b97f4a7c15L;

    private final TableRow row;

    /** For a name of under eight bytes the name itself, and for a longer one a negative hash. It is 0 in an empty place. */
    private long[] words = new long[256];

    private int[] slots = new int[words.length];
    private byte[][] names = new byte[words.length][];
    private int size;

    NameSlots(TableRow row) {
        this.row = row;
    }

    /**
     * The slot, or -1 for a name that is empty, very long, or new to the row. The name must be printable ASCII, with eight more bytes
     * after it.
     */
    int find(byte[] text, int from, int to) {
        long word = wordOf(text, from, to);
        for (int at = home(word); words[at] != 0; at = (at + 1) & (words.length - 1)) {
            if (words[at] == word && (word > 0 || Arrays.equals(names[at], 0, names[at].length, text, from, to))) {
                return slots[at];
            }
        }
        return from == to || to - from > LONGEST_NAME ? -1 : learn(word, Arrays.copyOfRange(text, from, to));
    }

    private static long wordOf(byte[] text, int from, int to) {
        if (to - from < Long.BYTES) {
            return EightBytes.at(text, from) & ((1L << (Byte.SIZE * (to - from))) - 1);
        }
        long hash = 0;
        for (int at = from; at < to - Long.BYTES; at += Long.BYTES) {
            hash = Long.rotateLeft((hash ^ EightBytes.at(text, at)) * SPREAD, Integer.SIZE);
        }
        return ((hash ^ EightBytes.at(text, to - Long.BYTES)) * SPREAD) | Long.MIN_VALUE;
    }

    private int home(long word) {
        return (int) ((word * SPREAD) >>> Long.numberOfLeadingZeros(words.length - 1L));
    }

    private int learn(long word, byte[] name) {
        int slot = row.knownSlotOf(new String(name, US_ASCII));
        if (slot >= 0) {
            put(word, name, slot);
            if (++size > words.length / 4) {
                grow();
            }
        }
        return slot;
    }

    private void put(long word, byte[] name, int slot) {
        int at = home(word);
        while (words[at] != 0) {
            at = (at + 1) & (words.length - 1);
        }
        words[at] = word;
        names[at] = name;
        slots[at] = slot;
    }

    private void grow() {
        long[] oldWords = words;
        int[] oldSlots = slots;
        byte[][] oldNames = names;
        words = new long[2 * oldWords.length];
        slots = new int[words.length];
        names = new byte[words.length][];
        for (int at = 0; at < oldWords.length; at++) {
            if (oldWords[at] != 0) {
                put(oldWords[at], oldNames[at], oldSlots[at]);
            }
        }
    }
}
