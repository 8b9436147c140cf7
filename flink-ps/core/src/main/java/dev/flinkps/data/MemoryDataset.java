package dev.flinkps.data;

import dev.flinkps.metric.MetricRecorder;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.ListIterator;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Holds its examples encoded, so that they need not be {@code Serializable}. */
final class MemoryDataset<T> implements Dataset<T> {
    private static final long serialVersionUID = 1L;

    private final Codec<T> codec;
    private final byte[][] parts;

    MemoryDataset(Codec<T> codec, List<? extends List<T>> parts) {
        this.codec = codec;
        this.parts = parts.stream()
                .map(part -> Codecs.encode(Codecs.listsOf(codec), part))
                .toArray(byte[][]::new);
    }

    @Override
    public List<byte[]> share(int worker, int workers, int epoch) {
        return IntStream.iterate(worker, part -> part < parts.length, part -> part + workers)
                .mapToObj(part -> positionOf(part, 0))
                .toList();
    }

    @Override
    public Reader<T> open(byte[] position, MetricRecorder metrics) {
        ByteBuffer in = ByteBuffer.wrap(position);
        int part = in.getInt();
        List<T> examples = Codecs.decode(Codecs.listsOf(codec), parts[part]);
        ListIterator<T> rest = examples.listIterator(in.getInt());
        return new Reader<>() {
            @Override
            public @Nullable T next() {
                return rest.hasNext() ? rest.next() : null;
            }

            @Override
            public byte[] position() {
                return positionOf(part, rest.nextIndex());
            }

            @Override
            public void close() {}
        };
    }

    private static byte[] positionOf(int part, int index) {
        return ByteBuffer.allocate(2 * Integer.BYTES).putInt(part).putInt(index).array();
    }

    @Override
    public Codec<T> codec() {
        return codec;
    }

    @Override
    public String fingerprint() {
        CRC32C crc = new CRC32C();
        Arrays.stream(parts).forEach(crc::update);
        return String.format(Locale.ROOT, "%d parts with checksum %08x", parts.length, crc.getValue());
    }
}
