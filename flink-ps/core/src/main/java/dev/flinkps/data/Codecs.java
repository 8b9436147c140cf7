package dev.flinkps.data;

import it.unimi.dsi.fastutil.io.FastByteArrayInputStream;
import it.unimi.dsi.fastutil.io.FastByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Turns single values into bytes and back, and holds the built-in codecs, whose names are stored in checkpoints. */
public final class Codecs {
    private Codecs() {}

    record Longs() implements Codec<Long> {
        @Override
        public void write(Long value, DataOutput out) throws IOException {
            out.writeLong(value);
        }

        @Override
        public Long read(DataInput in, int version) throws IOException {
            return in.readLong();
        }
    }

    /** By chars, since UTF-8 would change half a surrogate pair. */
    record Strings() implements Codec<String> {
        @Override
        public void write(String value, DataOutput out) throws IOException {
            out.writeInt(value.length());
            out.writeChars(value);
        }

        @Override
        public String read(DataInput in, int version) throws IOException {
            StringBuilder value = new StringBuilder();
            for (int left = in.readInt(); left > 0; left--) {
                value.append(in.readChar());
            }
            return value.toString();
        }
    }

    record FloatArrays() implements Codec<float[]> {
        private static final int PIECE_FLOATS = 1 << 12;

        @Override
        public void write(float[] values, DataOutput out) throws IOException {
            out.writeInt(values.length);
            // In pieces that stay in the CPU's cache.
            ByteBuffer bytes = ByteBuffer.allocate(Math.min(values.length, PIECE_FLOATS) * Float.BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN);
            for (int from = 0; from < values.length; from += PIECE_FLOATS) {
                int count = Math.min(PIECE_FLOATS, values.length - from);
                bytes.asFloatBuffer().put(values, from, count);
                out.write(bytes.array(), 0, count * Float.BYTES);
            }
        }

        @Override
        public float[] read(DataInput in, int version) throws IOException {
            float[] values = new float[in.readInt()];
            byte[] bytes = new byte[values.length * Float.BYTES];
            in.readFully(bytes);
            ByteBuffer.wrap(bytes)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asFloatBuffer()
                    .get(values);
            return values;
        }
    }

    record Lists<T>(Codec<T> element) implements Codec<List<T>> {
        @Override
        public void write(List<T> values, DataOutput out) throws IOException {
            out.writeInt(values.size());
            for (T value : values) {
                element.write(value, out);
            }
        }

        @Override
        public List<T> read(DataInput in, int version) throws IOException {
            List<T> values = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                values.add(element.read(in, version));
            }
            return values;
        }

        @Override
        public int version() {
            return element.version();
        }
    }

    /** The codec of lists of such elements. */
    public static <T> Codec<List<T>> listsOf(Codec<T> element) {
        return new Lists<>(element);
    }

    /** The codec's version, then the value. */
    public static <T> byte[] encode(Codec<T> codec, T value) {
        return encode(codec, value, 32);
    }

    /** The same, with no copy if it comes to exactly the expected number of bytes. */
    public static <T> byte[] encode(Codec<T> codec, T value, int expectedBytes) {
        FastByteArrayOutputStream bytes = new FastByteArrayOutputStream(expectedBytes);
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(codec.version());
            codec.write(value, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        bytes.trim();
        return bytes.array;
    }

    /** Reads what {@link #encode} gave. */
    public static <T> T decode(Codec<T> codec, byte[] bytes) {
        try (DataInputStream in = new DataInputStream(new FastByteArrayInputStream(bytes))) {
            return codec.read(in, in.readInt());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
