package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.EightBytes;

/**
 * Finds the cells of the usual JSON record where they lie in its bytes. Such a record is a flat object in ASCII, without
 * escapes or exponents, whose names have all come before. Any other record is left to a full parser, which alone says what is wrong.
 */
final class PlainJson {
    /** The limits of the full parser lie beyond these two. */
    private static final int LONGEST_RECORD = 1 << 20;

    private static final int LONGEST_NUMBER = 100;

    private static final int NOT_PLAIN = -1;
    private static final long SPACES = 0x2020202020202020L;
    private static final long ZEROS = 0x3030303030303030L;

    /** Added to a byte, it sets the high bit of those above 9. */
    private static final long ABOVE_NINE = 0x7676767676767676L;

    /** The words as {@link EightBytes} reads them. */
    private static final long NULL = 0x6c6c756eL;

    private static final long TRUE = 0x65757274L;
    private static final long FALSE = 0x65736c6166L;

    private final TableRow row;
    private final NameSlots slots;

    PlainJson(TableRow row) {
        this.row = row;
        slots = new NameSlots(row);
    }

    /** Whether the record was plain, and is now in the row. Otherwise the row must be cleared. */
    boolean read(byte[] record, int start, int end) {
        if (end - start > LONGEST_RECORD) {
            return false;
        }
        // The zeros after the copy end every search.
        byte[] text = row.holdRecord(record, start, end);
        int at = afterBlanks(text, 0);
        if (text[at] != '{') {
            return false;
        }
        do {
            at = readField(text, afterBlanks(text, at + 1));
            if (at == NOT_PLAIN) {
                return false;
            }
            at = afterBlanks(text, at);
        } while (text[at] == ',');
        return text[at] == '}' && afterBlanks(text, at + 1) == end - start;
    }

    /** Returns where the field ends. */
    private int readField(byte[] text, int from) {
        int quote = text[from] == '"' ? closingQuote(text, from + 1) : NOT_PLAIN;
        if (quote == NOT_PLAIN) {
            return NOT_PLAIN;
        }
        int slot = slots.find(text, from + 1, quote);
        int colon = afterBlanks(text, quote + 1);
        if (slot < 0 || text[colon] != ':' || row.mentions(slot)) {
            return NOT_PLAIN;
        }
        return readValue(text, afterBlanks(text, colon + 1), slot);
    }

    private int readValue(byte[] text, int from, int slot) {
        if (text[from] == '"') {
            int quote = closingQuote(text, from + 1);
            if (quote == NOT_PLAIN) {
                return NOT_PLAIN;
            }
            row.setWithinRecord(slot, from + 1, quote);
            return quote + 1;
        }
        int end = text[from] <= '9' ? endOfNumber(text, from) : endOfWord(text, from);
        if (end != NOT_PLAIN) {
            row.setWithinRecord(slot, from, text[from] == 'n' ? from : end);
        }
        return end;
    }

    private static int afterBlanks(byte[] text, int from) {
        int at = from;
        while (text[at] <= ' ' && (text[at] == ' ' || text[at] == '\t' || text[at] == '\n' || text[at] == '\r')) {
            at++;
        }
        return at;
    }

    private static int closingQuote(byte[] text, int from) {
        for (int at = from; ; at += Long.BYTES) {
            long word = EightBytes.at(text, at);
            // A borrow may mark a byte wrongly, but only after one that is marked rightly.
            long stops = (EightBytes.signOf(word, '"') | EightBytes.signOf(word, '\\') | (word - SPACES) | word)
                    & EightBytes.HIGH_BITS;
            if (stops != 0) {
                int stop = at + (Long.numberOfTrailingZeros(stops) >>> 3);
                return text[stop] == '"' ? stop : NOT_PLAIN;
            }
        }
    }

    private static int endOfNumber(byte[] text, int from) {
        int first = text[from] == '-' ? from + 1 : from;
        int end = afterDigits(text, first);
        if (end == first || (text[first] == '0' && end > first + 1)) {
            return NOT_PLAIN;
        }
        if (text[end] == '.') {
            int fraction = end + 1;
            end = afterDigits(text, fraction);
            if (end == fraction) {
                return NOT_PLAIN;
            }
        }
        return end - from > LONGEST_NUMBER ? NOT_PLAIN : end;
    }

    private static int afterDigits(byte[] text, int from) {
        for (int at = from; ; at += Long.BYTES) {
            long digits = EightBytes.at(text, at) ^ ZEROS;
            long others = ((digits + ABOVE_NINE) | digits) & EightBytes.HIGH_BITS;
            if (others != 0) {
                return at + (Long.numberOfTrailingZeros(others) >>> 3);
            }
        }
    }

    private static int endOfWord(byte[] text, int from) {
        long word = EightBytes.at(text, from);
        if ((int) word == NULL || (int) word == TRUE) {
            return from + "true".length();
        }
        return (word & 0xff_ffff_ffffL) == FALSE ? from + "false".length() : NOT_PLAIN;
    }
}
