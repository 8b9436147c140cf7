package dev.flinkps.ml.internal.table;

import java.util.stream.DoubleStream;

/** Reads the usual spelling of a number, such as -12 or 0.25, straight from bytes. It keeps what it found out about the last. */
public final class PlainNumber {
    private static final int MOST_DIGITS = 18;
    private static final double[] POWERS_OF_TEN =
            DoubleStream.iterate(1, power -> power * 10).limit(MOST_DIGITS + 1).toArray();

    private double value;

    /** Where the digits of a whole number end, or -1 if it is not whole. */
    int wholeEnd;

    /** False for any other spelling, which includes a leading zero. */
    public boolean read(byte[] text, int from, int to, boolean mayHavePoint) {
        int first = from < to && text[from] == '-' ? from + 1 : from;
        long digits = 0;
        int at = first;
        for (; at < to && (char) (text[at] - '0') <= 9; at++) {
            digits = digits * 10 + (text[at] - '0');
        }
        int count = at - first;
        if (count == 0 || count > MOST_DIGITS || (text[first] == '0' && count > 1)) {
            return false;
        }
        wholeEnd = at;
        value = (double) digits;
        if (at < to && !(mayHavePoint && text[at] == '.' && readFraction(text, at + 1, to, digits, count))) {
            return false;
        }
        value = first > from ? -value : value;
        return first == from || value != 0;
    }

    private boolean readFraction(byte[] text, int from, int to, long whole, int wholeDigits) {
        long digits = whole;
        int decimals = 0;
        for (int at = from; at < to; at++) {
            if ((char) (text[at] - '0') > 9) {
                return false;
            }
            wholeEnd = text[at] == '0' ? wholeEnd : -1;
            // Further digits are below what a float keeps, unless all before them are zeros.
            if (wholeDigits + decimals < MOST_DIGITS) {
                digits = digits * 10 + (text[at] - '0');
                decimals++;
            } else if (digits < 1_000_000_000_000L) {
                return false;
            }
        }
        value = (double) digits / POWERS_OF_TEN[decimals];
        return true;
    }

    public double value() {
        return value;
    }
}
