package dev.flinkps.ml.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Writes the values of binary formats as JSON, in the spellings that the reader of Parquet has for them. */
public final class TypedValues {
    /** Far above the 76 digits of any writer. Printing takes quadratic time. */
    private static final int MOST_DIGITS = 256;

    private static final JsonFactory JSON = new JsonFactory();

    /** Writes one value. */
    public interface Content {
        void writeTo(JsonGenerator json) throws IOException, BadLine;
    }

    private TypedValues() {}

    /** The JSON that the content writes. */
    public static byte[] toJson(Content content) throws IOException, BadLine {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            content.writeTo(json);
        }
        return bytes.toByteArray();
    }

    /** Call it now and then within {@link #toJson}, since a few bytes may stand for an array of any length. */
    public static void requireRoom(JsonGenerator json) throws BadLine {
        if (((ByteArrayOutputStream) json.getOutputTarget()).size() > Cells.MAX_RECORD_BYTES) {
            throw new BadLine("the record is longer than the limit of 16 MiB");
        }
    }

    public static void write(float value, JsonGenerator json) throws IOException {
        // The shortest digits of a large float are those of another whole number, and so of another id.
        if (Float.isNaN(value) || value % 1 == 0) {
            write((double) value, json);
        } else {
            json.writeNumber(NumberOutput.toString(value, true));
        }
    }

    public static void write(double value, JsonGenerator json) throws IOException {
        if (Double.isNaN(value)) {
            json.writeNull();
        } else {
            json.writeNumber(NumberOutput.toString(value, true));
        }
    }

    /** The bytes are the unscaled number, in two's complement and with its highest byte first. */
    public static BigDecimal decimal(byte[] unscaled, int scale) throws BadLine {
        if (unscaled.length > MOST_DIGITS / 2 || scale < -MOST_DIGITS || scale > MOST_DIGITS) {
            throw new BadLine("a decimal is longer than the limit of " + MOST_DIGITS + " digits");
        }
        return new BigDecimal(unscaled.length == 0 ? BigInteger.ZERO : new BigInteger(unscaled), scale);
    }

    /** A time since 1970, or with the unit of days a date. */
    public static String time(long count, ChronoUnit unit) throws BadLine {
        try {
            return unit == ChronoUnit.DAYS
                    ? LocalDate.ofEpochDay(count).toString()
                    : Instant.EPOCH.plus(count, unit).toString();
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadLine("the time " + count + " is out of range");
        }
    }

    /** Some writers do not mark their strings. Control characters show a binary id, whose zeros would be trimmed as blanks. */
    public static boolean isText(byte[] bytes) {
        for (byte next : bytes) {
            if (next >= 0 && next < ' ' && next != '\t' && next != '\n' && next != '\r') {
                return false;
            }
        }
        return Cells.isUtf8(bytes, 0, bytes.length);
    }

    public static String textOf(byte[] bytes) {
        return isText(bytes) ? new String(bytes, UTF_8) : HexFormat.of().formatHex(bytes);
    }

    /** The unit of one of Kafka Connect's or Debezium's types of time, by its name, or null for any other type. */
    public static @Nullable ChronoUnit unitOfConnectType(String name) {
        return switch (name) {
            case "io.debezium.time.Date", "org.apache.kafka.connect.data.Date" -> ChronoUnit.DAYS;
            case "io.debezium.time.Timestamp", "org.apache.kafka.connect.data.Timestamp" -> ChronoUnit.MILLIS;
            case "io.debezium.time.MicroTimestamp" -> ChronoUnit.MICROS;
            case "io.debezium.time.NanoTimestamp" -> ChronoUnit.NANOS;
            default -> null;
        };
    }
}
