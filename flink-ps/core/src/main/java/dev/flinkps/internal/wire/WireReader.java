package dev.flinkps.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Reads what {@link WireWriter} wrote. Throws {@link BufferUnderflowException} where the bytes end early. */
public final class WireReader {
    private final ByteBuffer in;

    public WireReader(byte[] bytes) {
        this(bytes, bytes.length);
    }

    public WireReader(byte[] bytes, int length) {
        in = ByteBuffer.wrap(bytes, 0, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Reads the version that a stored format starts with, and refuses one that this release does not know. */
    public WireReader version(String format, int known) {
        version(format, known, known);
        return this;
    }

    /** The same for a format of which several versions are read. Returns the one that it found. */
    public int version(String format, int oldest, int newest) {
        long version = number();
        if (version < oldest || version > newest) {
            throw new BadInputException(format + " has format version " + version + ", but this release reads version "
                    + newest + ". Upgrade flink-ps.");
        }
        return (int) version;
    }

    public boolean hasMore() {
        return in.hasRemaining();
    }

    public boolean flag() {
        return number() != 0;
    }

    public long number() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    public int integer() {
        return Math.toIntExact(number());
    }

    public int fixedInt() {
        return in.getInt();
    }

    private int length(int bytesEach) {
        long length = number();
        if (length < 0 || length > in.remaining() / bytesEach) {
            throw new BufferUnderflowException();
        }
        return (int) length;
    }

    public byte[] bytes() {
        byte[] values = new byte[length(1)];
        in.get(values);
        return values;
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    public long[] longs() {
        long[] values = new long[length(Long.BYTES)];
        in.asLongBuffer().get(values);
        in.position(in.position() + values.length * Long.BYTES);
        return values;
    }

    public float[] floats() {
        float[] values = new float[length(Float.BYTES)];
        in.asFloatBuffer().get(values);
        in.position(in.position() + values.length * Float.BYTES);
        return values;
    }

    public <T> List<T> list(Supplier<T> element) {
        int length = length(1);
        List<T> values = new ArrayList<>(length);
        for (int i = 0; i < length; i++) {
            values.add(element.get());
        }
        return values;
    }

    /** In the order in which the entries were written. */
    public <K, V> Map<K, V> map(Supplier<K> key, Supplier<V> value) {
        Map<K, V> entries = new LinkedHashMap<>();
        for (int left = length(1); left > 0; left--) {
            entries.put(key.get(), value.get());
        }
        return entries;
    }

    public Metrics metrics() {
        Metrics metrics = Metrics.NONE;
        for (int left = length(1); left > 0; left--) {
            String name = text();
            long count = number();
            metrics = metrics.plus(name, in.getDouble(), count);
        }
        return metrics;
    }

    public Epoch epoch() {
        return new Epoch(integer(), number(), metrics());
    }

    public Progress progress() {
        return new Progress(number(), number(), metrics(), list(this::epoch));
    }
}
