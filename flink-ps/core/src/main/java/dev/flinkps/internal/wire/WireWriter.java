package dev.flinkps.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Consumer;

/** Appends little-endian values and whole columns to a buffer that grows. {@link WireReader} reads them. */
public final class WireWriter {
    private ByteBuffer buffer = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

    private ByteBuffer room(long bytes) {
        if (buffer.remaining() < bytes) {
            long needed = buffer.position() + bytes;
            if (needed > Integer.MAX_VALUE - 16) {
                throw new BadInputException(
                        "A message or a state entry would pass the limit of 2 GiB. Use smaller batches or more servers.");
            }
            int capacity = (int) Math.min(Integer.MAX_VALUE - 16, Math.max(needed, 2L * buffer.capacity()));
            buffer =
                    ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(buffer.flip());
        }
        return buffer;
    }

    public WireWriter flag(boolean value) {
        return number(value ? 1 : 0);
    }

    /** Seven bits a byte, so that small counts are short. */
    public WireWriter number(long value) {
        ByteBuffer out = room(10);
        long rest = value;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            out.put((byte) (rest | 0x80));
        }
        out.put((byte) rest);
        return this;
    }

    public WireWriter fixedInt(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public WireWriter bytes(byte[] values) {
        number(values.length).room(values.length).put(values);
        return this;
    }

    public WireWriter text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public WireWriter longs(long[] values) {
        ByteBuffer out = number(values.length).room((long) values.length * Long.BYTES);
        out.asLongBuffer().put(values);
        out.position(out.position() + values.length * Long.BYTES);
        return this;
    }

    public WireWriter floats(float[] values) {
        ByteBuffer out = number(values.length).room((long) values.length * Float.BYTES);
        out.asFloatBuffer().put(values);
        out.position(out.position() + values.length * Float.BYTES);
        return this;
    }

    public <T> WireWriter list(Collection<T> values, Consumer<T> element) {
        number(values.size());
        values.forEach(element);
        return this;
    }

    public WireWriter metrics(Metrics metrics) {
        return list(
                metrics.names(),
                name -> text(name)
                        .number(metrics.count(name))
                        .room(Double.BYTES)
                        .putDouble(metrics.sum(name)));
    }

    public WireWriter epoch(Epoch epoch) {
        return number(epoch.number()).number(epoch.examples()).metrics(epoch.metrics());
    }

    public WireWriter progress(Progress progress) {
        return number(progress.rounds())
                .number(progress.examples())
                .metrics(progress.metrics())
                .list(progress.recentEpochs(), this::epoch);
    }

    public int size() {
        return buffer.position();
    }

    /** The buffer itself: its first {@link #size} bytes are valid until the next write. */
    public byte[] array() {
        return buffer.array();
    }

    public byte[] toBytes() {
        return Arrays.copyOf(buffer.array(), size());
    }

    public WireWriter clear() {
        buffer.clear();
        return this;
    }
}
