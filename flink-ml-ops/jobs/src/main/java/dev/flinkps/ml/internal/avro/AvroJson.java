package dev.flinkps.ml.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.TypedValues;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Turns the values that were written with one Avro schema into the JSON that the same row would have. A union is the value that it holds. */
public final class AvroJson {
    private static final int DEEPEST = 32;

    private final Schema schema;
    private @Nullable BinaryDecoder decoder;
    /** What is wrong with a value that was read whole, so that the next record of a block can still be found. */
    private @Nullable BadLine problem;

    public AvroJson(Schema schema) {
        this.schema = schema;
    }

    /** Whether its records are Debezium's change events. */
    public boolean isEnvelope() {
        return schema.getType() == Schema.Type.RECORD
                && Stream.of("op", "before", "after").allMatch(name -> schema.getField(name) != null);
    }

    /** Starts on bytes that hold any number of values. */
    public void start(byte[] bytes, int offset, int length) {
        decoder = DecoderFactory.get().binaryDecoder(bytes, offset, length, decoder);
    }

    public boolean hasEnded() throws IOException {
        return requireNonNull(decoder).isEnd();
    }

    /**
     * The next value.
     *
     * @throws BadLine for a value that cannot be spelled, after which the next one can be read
     * @throws IOException if the bytes do not suit the schema, or pass a limit
     */
    public byte[] next() throws IOException, BadLine {
        problem = null;
        byte[] json;
        try {
            json = TypedValues.toJson(out -> write(schema, requireNonNull(decoder), out, 0));
        } catch (BadLine e) {
            throw new IOException(e.getMessage(), e);
        } catch (EOFException | AvroRuntimeException | IndexOutOfBoundsException | UnsupportedOperationException e) {
            throw new IOException("its bytes do not suit its Avro schema", e);
        }
        if (problem != null) {
            throw problem;
        }
        return json;
    }

    private void write(Schema type, BinaryDecoder in, JsonGenerator out, int depth) throws IOException, BadLine {
        if (depth > DEEPEST) {
            throw new BadLine("the record is nested more than " + DEEPEST + " deep");
        }
        switch (type.getType()) {
            case RECORD -> {
                if (type.getFullName().equals("io.debezium.data.VariableScaleDecimal")) {
                    int scale = in.readInt();
                    writeDecimal(bytes(in, in.readLong()), scale, out);
                    return;
                }
                out.writeStartObject();
                for (Schema.Field field : type.getFields()) {
                    out.writeFieldName(field.name());
                    write(field.schema(), in, out, depth + 1);
                }
                out.writeEndObject();
                TypedValues.requireRoom(out);
            }
            case ARRAY -> {
                out.writeStartArray();
                for (long left = in.readArrayStart(); left > 0; left = left > 1 ? left - 1 : in.arrayNext()) {
                    write(type.getElementType(), in, out, depth + 1);
                    TypedValues.requireRoom(out);
                }
                out.writeEndArray();
            }
            case MAP -> {
                out.writeStartObject();
                for (long left = in.readMapStart(); left > 0; left = left > 1 ? left - 1 : in.mapNext()) {
                    out.writeFieldName(text(in));
                    write(type.getValueType(), in, out, depth + 1);
                }
                out.writeEndObject();
            }
            case UNION -> write(type.getTypes().get(in.readIndex()), in, out, depth);
            case ENUM -> out.writeString(type.getEnumSymbols().get(in.readEnum()));
            case STRING -> out.writeString(text(in));
            case BYTES -> writeBytes(type, bytes(in, in.readLong()), out);
            case FIXED -> writeBytes(type, bytes(in, type.getFixedSize()), out);
            case INT -> writeWhole(type, in.readInt(), out);
            case LONG -> writeWhole(type, in.readLong(), out);
            case FLOAT -> TypedValues.write(in.readFloat(), out);
            case DOUBLE -> TypedValues.write(in.readDouble(), out);
            case BOOLEAN -> out.writeBoolean(in.readBoolean());
            case NULL -> out.writeNull();
        }
    }

    private static String text(BinaryDecoder in) throws IOException {
        return new String(bytes(in, in.readLong()), UTF_8);
    }

    /** Avro's own methods would make room for any length that a damaged record claims. */
    private static byte[] bytes(BinaryDecoder in, long length) throws IOException {
        if (length < 0 || length > in.inputStream().available()) {
            throw new EOFException();
        }
        byte[] bytes = new byte[(int) length];
        in.readFixed(bytes);
        return bytes;
    }

    private static String meaningOf(Schema type) {
        return type.hasProps()
                ? Objects.requireNonNullElse(
                        type.getProp("logicalType"), Objects.requireNonNullElse(type.getProp("connect.name"), ""))
                : "";
    }

    private void writeWhole(Schema type, long value, JsonGenerator out) throws IOException {
        String meaning = meaningOf(type);
        ChronoUnit unit =
                switch (meaning) {
                    case "date" -> ChronoUnit.DAYS;
                    case "timestamp-millis", "local-timestamp-millis", "time-millis" -> ChronoUnit.MILLIS;
                    case "timestamp-micros", "local-timestamp-micros", "time-micros" -> ChronoUnit.MICROS;
                    case "timestamp-nanos", "local-timestamp-nanos" -> ChronoUnit.NANOS;
                    default -> TypedValues.unitOfConnectType(meaning);
                };
        if (unit == null) {
            out.writeNumber(value);
        } else if (meaning.startsWith("time-")) {
            out.writeString(DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus(value, unit)));
        } else {
            try {
                out.writeString(TypedValues.time(value, unit));
            } catch (BadLine e) {
                problem = e;
                out.writeNull();
            }
        }
    }

    private void writeBytes(Schema type, byte[] bytes, JsonGenerator out) throws IOException {
        String meaning = meaningOf(type);
        if (meaning.equals("decimal")) {
            writeDecimal(bytes, type.getObjectProp("scale") instanceof Number scale ? scale.intValue() : 0, out);
        } else if (meaning.equals("uuid") && bytes.length == 2 * Long.BYTES) {
            ByteBuffer halves = ByteBuffer.wrap(bytes);
            out.writeString(new UUID(halves.getLong(), halves.getLong()).toString());
        } else {
            out.writeString(TypedValues.textOf(bytes));
        }
    }

    private void writeDecimal(byte[] unscaled, int scale, JsonGenerator out) throws IOException {
        try {
            out.writeNumber(TypedValues.decimal(unscaled, scale).toPlainString());
        } catch (BadLine e) {
            problem = e;
            out.writeNull();
        }
    }
}
