package dev.flinkps.ml.internal.text;

/** What separates fields: ASCII blanks, and the invisible characters that editors and spreadsheets leave behind. */
public final class Blanks {
    private Blanks() {}

    /** The first place from {@code from} on that is not blank, or {@code end}. */
    public static int skip(byte[] text, int from, int end) {
        int at = from;
        while (at < end && text[at] <= ' ') {
            int length = lengthAt(text, at, end);
            if (length == 0) {
                break;
            }
            at += length;
        }
        return at;
    }

    /** The bytes of the blank at this place, or 0 if there is none. */
    public static int lengthAt(byte[] text, int at, int end) {
        int first = text[at] & 0xff;
        // 0x1a ends a DOS file, and 0xa0 is the no-break space of Latin-1.
        if (first == ' ' || first == '\t' || first == '\f' || first == 0x0b || first == 0x1a || first == 0xa0) {
            return 1;
        }
        if (first == 0xc2 && at + 1 < end && text[at + 1] == (byte) 0xa0) {
            return 2;
        }
        if (first >> 4 == 0xe && at + 2 < end) {
            int point = (first & 0xf) << 12 | (text[at + 1] & 0x3f) << 6 | (text[at + 2] & 0x3f);
            return Character.isSpaceChar(point) || point == 0xfeff || point == 0x200b ? 3 : 0;
        }
        return 0;
    }
}
