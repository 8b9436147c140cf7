package dev.flinkps.ml.internal.protobuf;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.TypedValues;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Writes a message as the JSON of the same row. Protobuf's own mapping would rename the fields, quote the longs and leave out each zero, such as
 * the label of an impression without a click.
 */
final class MessageJson {
    private MessageJson() {}

    static void write(Message message, JsonGenerator out) throws IOException, BadLine {
        Descriptor type = message.getDescriptorForType();
        switch (type.getFullName()) {
            case "google.protobuf.Timestamp" -> out.writeString(timeOf(message));
            case "google.protobuf.Duration" ->
                out.writeNumber(BigDecimal.valueOf(number(message, 1).longValue())
                        .add(BigDecimal.valueOf(number(message, 2).intValue(), 9))
                        .stripTrailingZeros()
                        .toPlainString());
            case "google.type.Date" ->
                out.writeString(String.format(
                        Locale.ROOT,
                        "%04d-%02d-%02d",
                        number(message, 1).intValue(),
                        number(message, 2).intValue(),
                        number(message, 3).intValue()));
            case "confluent.type.Decimal" ->
                out.writeNumber(TypedValues.decimal(
                                ((ByteString) message.getField(type.findFieldByNumber(1))).toByteArray(),
                                number(message, 3).intValue())
                        .toPlainString());
            case "google.protobuf.Value" -> {
                FieldDescriptor held =
                        message.getOneofFieldDescriptor(type.getOneofs().get(0));
                if (held == null || held.getName().equals("null_value")) {
                    out.writeNull();
                } else {
                    writeField(message, held, out);
                }
            }
            default -> {
                if (Set.of("google/protobuf/wrappers.proto", "google/protobuf/struct.proto")
                        .contains(type.getFile().getName())) {
                    writeField(message, type.getFields().get(0), out);
                } else {
                    writeFields(message, out);
                }
            }
        }
    }

    private static Number number(Message message, int field) {
        return (Number) message.getField(message.getDescriptorForType().findFieldByNumber(field));
    }

    private static String timeOf(Message timestamp) throws BadLine {
        return Instant.parse(TypedValues.time(number(timestamp, 1).longValue(), ChronoUnit.SECONDS))
                .plusNanos(number(timestamp, 2).intValue())
                .toString();
    }

    private static void writeFields(Message message, JsonGenerator out) throws IOException, BadLine {
        out.writeStartObject();
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (!field.hasPresence() || message.hasField(field)) {
                out.writeFieldName(field.getName());
                writeField(message, field, out);
            }
        }
        out.writeEndObject();
        TypedValues.requireRoom(out);
    }

    private static void writeField(Message message, FieldDescriptor field, JsonGenerator out)
            throws IOException, BadLine {
        if (field.isMapField()) {
            List<FieldDescriptor> parts = field.getMessageType().getFields();
            Map<Object, Message> entries = new LinkedHashMap<>();
            for (Object entry : (List<?>) message.getField(field)) {
                entries.put(((Message) entry).getField(parts.get(0)), (Message) entry);
            }
            out.writeStartObject();
            for (Map.Entry<Object, Message> entry : entries.entrySet()) {
                out.writeFieldName(entry.getKey().toString());
                writeField(entry.getValue(), parts.get(1), out);
            }
            out.writeEndObject();
        } else if (field.isRepeated()) {
            out.writeStartArray();
            for (Object element : (List<?>) message.getField(field)) {
                writeValue(element, field, out);
            }
            out.writeEndArray();
        } else {
            writeValue(message.getField(field), field, out);
        }
    }

    private static void writeValue(Object value, FieldDescriptor field, JsonGenerator out) throws IOException, BadLine {
        switch (field.getType()) {
            case MESSAGE, GROUP -> write((Message) value, out);
            case ENUM -> out.writeString(((EnumValueDescriptor) value).getName());
            case STRING -> out.writeString((String) value);
            case BYTES -> out.writeString(TypedValues.textOf(((ByteString) value).toByteArray()));
            case BOOL -> out.writeBoolean((Boolean) value);
            case FLOAT -> TypedValues.write((float) (Float) value, out);
            case DOUBLE -> TypedValues.write((double) (Double) value, out);
            case UINT32, FIXED32 -> out.writeNumber(Integer.toUnsignedLong((Integer) value));
            case UINT64, FIXED64 -> out.writeNumber(Long.toUnsignedString((Long) value));
            case INT32, SINT32, SFIXED32, INT64, SINT64, SFIXED64 -> out.writeNumber(((Number) value).longValue());
        }
    }
}
