package dev.flinkps.ml.internal.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.flinkps.ml.internal.table.Syntax;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.TypedValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.LongFunction;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.api.Binary;

/** Spells each type as a text format would. A field's meaning is in its logical type or, from older writers, in its converted type. */
final class Spellings {
    private static final long JULIAN_DAY_OF_1970 = 2_440_588;
    /** Far above the 76 digits of any writer. Printing takes quadratic time. */
    private static final int MAX_DECIMAL_SIZE = 256;

    /** That of values which are UTF-8 already. */
    static final Spelling TEXT = Spellings::bytesOf;

    private Spellings() {}

    static Spelling of(SchemaElement field, Syntax syntax) {
        LogicalType logical = field.isSetLogicalType() ? field.getLogicalType() : new LogicalType();
        if (logical.isSetDECIMAL() || field.getConverted_type() == ConvertedType.DECIMAL) {
            return decimal(
                    field.getType(),
                    logical.isSetDECIMAL() ? logical.getDECIMAL().getScale() : field.getScale());
        }
        return switch (field.getType()) {
            case BOOLEAN -> values -> utf8(String.valueOf(values.readBoolean()));
            case INT32, INT64 -> whole(field, logical);
            case INT96 -> values -> utf8(julianTime(values.readBytes()).toString());
            case FLOAT -> values -> shortest(values.readFloat(), syntax);
            case DOUBLE ->
                values -> {
                    double value = values.readDouble();
                    return utf8(Double.isNaN(value) ? "" : syntax.ofFloat(NumberOutput.toString(value, true)));
                };
            case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> binary(field.getConverted_type(), logical, syntax);
        };
    }

    private static Spelling whole(SchemaElement field, LogicalType logical) {
        boolean wide = field.getType() == Type.INT64;
        LongFunction<String> text = meaningOfWhole(String.valueOf(field.getConverted_type()), logical, wide);
        return values -> {
            long value = wide ? values.readLong() : values.readInteger();
            try {
                return utf8(text.apply(value));
            } catch (DateTimeException e) {
                throw new BadLine("the time " + value + " in " + BadLine.quoted(field.getName()) + " is out of range");
            }
        };
    }

    private static LongFunction<String> meaningOfWhole(String converted, LogicalType logical, boolean wide) {
        ChronoUnit convertedUnit = converted.endsWith("MILLIS") ? ChronoUnit.MILLIS : ChronoUnit.MICROS;
        if (logical.isSetTIMESTAMP() || converted.startsWith("TIMESTAMP_")) {
            ChronoUnit unit =
                    logical.isSetTIMESTAMP() ? unitOf(logical.getTIMESTAMP().getUnit()) : convertedUnit;
            return value -> Instant.EPOCH.plus(value, unit).toString();
        }
        if (logical.isSetTIME() || converted.startsWith("TIME_")) {
            ChronoUnit unit = logical.isSetTIME() ? unitOf(logical.getTIME().getUnit()) : convertedUnit;
            return value -> DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus(value, unit));
        }
        if (logical.isSetDATE() || converted.equals("DATE")) {
            return value -> LocalDate.ofEpochDay(value).toString();
        }
        if (logical.isSetINTEGER() ? !logical.getINTEGER().isIsSigned() : converted.startsWith("UINT_")) {
            return value -> Long.toUnsignedString(wide ? value : value & 0xffffffffL);
        }
        return Long::toString;
    }

    private static ChronoUnit unitOf(TimeUnit unit) {
        return unit.isSetMILLIS() ? ChronoUnit.MILLIS : unit.isSetMICROS() ? ChronoUnit.MICROS : ChronoUnit.NANOS;
    }

    /** Spark's timestamps: the nanoseconds of a day, and its Julian number. */
    private static Instant julianTime(Binary value) {
        ByteBuffer bytes = value.toByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
        return Instant.EPOCH
                .plus(bytes.getInt(Long.BYTES) - JULIAN_DAY_OF_1970, ChronoUnit.DAYS)
                .plusNanos(bytes.getLong(0));
    }

    private static Spelling decimal(Type type, int scale) {
        return values -> {
            BigInteger unscaled =
                    switch (type) {
                        case INT32 -> BigInteger.valueOf(values.readInteger());
                        case INT64 -> BigInteger.valueOf(values.readLong());
                        default -> new BigInteger(bytesOf(values));
                    };
            if (scale < -MAX_DECIMAL_SIZE || scale > MAX_DECIMAL_SIZE || unscaled.bitLength() > 4 * MAX_DECIMAL_SIZE) {
                throw new BadLine("a decimal is longer than the limit of " + MAX_DECIMAL_SIZE + " digits");
            }
            return utf8(new BigDecimal(unscaled, scale).toPlainString());
        };
    }

    private static Spelling binary(ConvertedType converted, LogicalType logical, Syntax syntax) {
        if (logical.isSetSTRING()
                || logical.isSetENUM()
                || logical.isSetJSON()
                || converted == ConvertedType.UTF8
                || converted == ConvertedType.ENUM
                || converted == ConvertedType.JSON) {
            return TEXT;
        }
        if (logical.isSetUUID()) {
            return values -> {
                ByteBuffer bytes = ByteBuffer.wrap(bytesOf(values));
                return utf8(new UUID(bytes.getLong(0), bytes.getLong(Long.BYTES)).toString());
            };
        }
        if (logical.isSetFLOAT16()) {
            return values -> shortest(widened(values.readBytes().get2BytesLittleEndian()), syntax);
        }
        return values -> {
            byte[] bytes = bytesOf(values);
            return syntax != Syntax.FIRST && TypedValues.isText(bytes)
                    ? bytes
                    : utf8(HexFormat.of().formatHex(bytes));
        };
    }

    /** Java has this conversion only from version 20. */
    private static float widened(short half) {
        int exponent = (half >> 10) & 0x1f;
        int fraction = half & 0x3ff;
        float size = exponent == 0x1f
                ? (fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN)
                : Math.scalb((float) (exponent == 0 ? 2 * fraction : 0x400 + fraction), exponent - 25);
        return half < 0 ? -size : size;
    }

    private static byte[] bytesOf(ValuesReader values) throws BadLine {
        Binary value = values.readBytes();
        checkLength(value.length());
        return value.getBytesUnsafe();
    }

    static void checkLength(int bytes) throws BadLine {
        if (bytes > Cells.MAX_RECORD_BYTES) {
            throw new BadLine("a value is longer than the limit of " + (Cells.MAX_RECORD_BYTES >> 20) + " MiB");
        }
    }

    private static byte[] shortest(float value, Syntax syntax) {
        // The shortest digits of a large float are those of another whole number, and so of another id.
        if (syntax != Syntax.FIRST && value % 1 == 0) {
            return utf8(syntax.ofFloat(NumberOutput.toString((double) value, true)));
        }
        return utf8(Float.isNaN(value) ? "" : syntax.ofFloat(NumberOutput.toString(value, true)));
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
