package dev.flinkps.ml.internal.table;

import java.math.BigDecimal;

/** How the values of JSON and Parquet become cells. That decides their keys, so a model keeps the syntax that it has learned. */
public enum Syntax {
    /** Every array is read by position. In Parquet, lists lose their nulls, and bytes that are not marked as text are hexadecimal. */
    FIRST,
    /** It knows sparse vectors and arrays of keys and values, and gives a value the same cell in both formats. */
    SECOND;

    /** No id is longer, and an exponent could otherwise ask for any number of zeros. */
    private static final int MOST_DIGITS = 30;

    /** A floating-point number as a cell. Java writes 10000000 as 1.0E7, which as a name would match no other spelling. */
    public String ofFloat(String number) {
        int exponent = Math.max(number.indexOf('E'), number.indexOf('e'));
        if (this == FIRST || exponent < 0 || number.length() - exponent > "e+00".length() || exponent > MOST_DIGITS) {
            return number;
        }
        BigDecimal value = new BigDecimal(number).stripTrailingZeros();
        int digits = value.precision() - value.scale();
        return digits > 0 && digits <= MOST_DIGITS ? value.toPlainString() : number;
    }
}
