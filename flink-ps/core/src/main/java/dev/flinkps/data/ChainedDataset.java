package dev.flinkps.data;

import dev.flinkps.metric.MetricRecorder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Two datasets, one after the other. A position starts with a byte that says whose it is. */
record ChainedDataset<T>(Dataset<T> first, Dataset<T> second) implements Dataset<T> {
    @Override
    public List<byte[]> share(int worker, int workers, int epoch) {
        return Stream.concat(
                        first.share(worker, workers, epoch).stream().map(position -> tagged((byte) 0, position)),
                        second.share(worker, workers, epoch).stream().map(position -> tagged((byte) 1, position)))
                .toList();
    }

    private static byte[] tagged(byte tag, byte[] position) {
        return ByteBuffer.allocate(1 + position.length).put(tag).put(position).array();
    }

    @Override
    public Reader<T> open(byte[] position, MetricRecorder metrics) throws IOException {
        byte tag = position[0];
        // What the second would record, such as the fraction read, would be taken for that of the first.
        Reader<T> reader = (tag == 0 ? first : second)
                .open(Arrays.copyOfRange(position, 1, position.length), tag == 0 ? metrics : (name, sum, count) -> {});
        return new Reader<>() {
            @Override
            public @Nullable T next() throws IOException {
                return reader.next();
            }

            @Override
            public byte[] position() {
                return tagged(tag, reader.position());
            }

            @Override
            public void close() throws IOException {
                reader.close();
            }
        };
    }

    @Override
    public void release() throws IOException {
        first.release();
        second.release();
    }

    @Override
    public Codec<T> codec() {
        return first.codec();
    }

    @Override
    public String fingerprint() {
        return first.fingerprint() + ", then " + second.fingerprint();
    }
}
