package dev.flinkps.ml.internal.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/** Reads the numbers of LIBSVM, libffm and Vowpal Wabbit: the usual spellings from bytes, and all others through strings. */
final class LineNumbers {
    private static final Pattern DECIMAL_COMMA = Pattern.compile("[+-]?+[0-9]++,[0-9]++");
    /** Up to this many digits, a decimal and its power of ten are exact doubles, so one division rounds correctly. */
    private static final int EXACT_DIGITS = 15;

    private static final double[] POWERS_OF_TEN =
            DoubleStream.iterate(1, power -> power * 10).limit(EXACT_DIGITS + 1).toArray();

    private float value;

    /** What {@link #readPlain} last read. */
    float value() {
        return value;
    }

    /** Reads a short decimal that goes up to a space, a tab or the end, and returns where it ends. Otherwise -1. */
    int readPlain(byte[] text, int start, int end) {
        boolean negative = start < end && text[start] == '-';
        int at = negative || (start < end && text[start] == '+') ? start + 1 : start;
        long mantissa = 0;
        int digits = 0;
        int digitsBeforePoint = -1;
        for (; at < end && text[at] != ' ' && text[at] != '\t'; at++) {
            if ((char) (text[at] - '0') <= 9) {
                mantissa = mantissa * 10 + (text[at] - '0');
                digits++;
            } else if (text[at] == '.' && digitsBeforePoint < 0) {
                digitsBeforePoint = digits;
            } else {
                return -1;
            }
        }
        if (digits == 0 || digits > EXACT_DIGITS) {
            return -1;
        }
        double size = digitsBeforePoint < 0 ? (double) mantissa : mantissa / POWERS_OF_TEN[digits - digitsBeforePoint];
        value = (float) (negative ? -size : size);
        return at;
    }

    /** Reads a whole range in any spelling. The role, such as "the scale", is for the message. */
    float read(byte[] text, int start, int end, String role) throws BadLine {
        if (readPlain(text, start, end) == end) {
            return value;
        }
        String field = textOf(text, start, end);
        return spelled(field, role + " " + BadLine.quoted(field));
    }

    /** With the minus sign of word processors as a plain one. */
    static String textOf(byte[] text, int start, int end) {
        return new String(text, start, end - start, UTF_8).replace('\u2212', '-');
    }

    static float spelled(String text, String what) throws BadLine {
        if (!Numbers.PLAIN.matcher(text).matches()) {
            throw new BadLine(what
                    + (DECIMAL_COMMA.matcher(text).matches()
                            ? " has a comma; write numbers with a decimal point"
                            : " is not a finite number"));
        }
        float value = (float) Double.parseDouble(text);
        if (Float.isInfinite(value)) {
            throw new BadLine(what + " is too large for a 32-bit float");
        }
        return value;
    }
}
