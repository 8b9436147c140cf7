package dev.flinkps.cli;

import dev.flinkps.data.Codec;
import dev.flinkps.data.Dataset;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.ml.data.SparseExample;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every n-th example of each part of a share, or all the others. A position ends with the count since the last n-th. */
record EveryNth(Dataset<SparseExample> all, int n, boolean only) implements Dataset<SparseExample> {
    private static byte[] withCount(byte[] position, int count) {
        return ByteBuffer.allocate(position.length + Integer.BYTES)
                .put(position)
                .putInt(count)
                .array();
    }

    @Override
    public List<byte[]> share(int worker, int workers, int epoch) {
        return all.share(worker, workers, epoch).stream()
                .map(position -> withCount(position, 0))
                .toList();
    }

    @Override
    public Reader<SparseExample> open(byte[] position, MetricRecorder metrics) throws IOException {
        int end = position.length - Integer.BYTES;
        Reader<SparseExample> reader = all.open(Arrays.copyOf(position, end), metrics);
        return new Reader<>() {
            private int count = ByteBuffer.wrap(position).getInt(end);

            @Override
            public @Nullable SparseExample next() throws IOException {
                for (SparseExample example = reader.next(); example != null; example = reader.next()) {
                    count = (count + 1) % n;
                    if ((count == 0) == only) {
                        return example;
                    }
                }
                return null;
            }

            @Override
            public byte[] position() {
                return withCount(reader.position(), count);
            }

            @Override
            public void close() throws IOException {
                reader.close();
            }
        };
    }

    @Override
    public Codec<SparseExample> codec() {
        return all.codec();
    }

    @Override
    public String fingerprint() {
        return all.fingerprint() + (only ? ", one in " : ", without one in ") + n;
    }
}
