package dev.flinkps.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.internal.tables.TableShape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Where things are in a part file. The table's shape and the row count decide every byte of its header. */
record PartLayout(TableShape shape, int rows) {
    private long keyBytes() {
        return (long) rows * Long.BYTES;
    }

    private long valueBytes() {
        return (long) rows * shape.width() * Float.BYTES;
    }

    private long dataBytes() {
        return keyBytes() + (long) rows * shape.stride() * Float.BYTES;
    }

    /** The safetensors header with its length in front, padded so that the tensors are aligned. */
    byte[] header() {
        String json = "{\"__metadata__\":{\"format\":\"flink-ps-part\",\"version\":\"1\"},"
                + tensor("keys", "I64", String.valueOf(rows), 0, keyBytes()) + ","
                + tensor("values", "F32", rows + "," + shape.width(), keyBytes(), keyBytes() + valueBytes()) + ","
                + tensor("slots", "F32", rows + "," + shape.slots(), keyBytes() + valueBytes(), dataBytes()) + "}";
        byte[] padded = (json + " ".repeat(-json.length() & 7)).getBytes(UTF_8);
        return ByteBuffer.allocate(Long.BYTES + padded.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(padded.length)
                .put(padded)
                .array();
    }

    private static String tensor(String name, String type, String shape, long from, long to) {
        return "\"" + name + "\":{\"dtype\":\"" + type + "\",\"shape\":[" + shape + "],\"data_offsets\":[" + from + ","
                + to + "]}";
    }

    long keysOffset() {
        return header().length;
    }

    long valuesOffset() {
        return keysOffset() + keyBytes();
    }

    long slotsOffset() {
        return valuesOffset() + valueBytes();
    }

    long size() {
        return keysOffset() + dataBytes();
    }
}
