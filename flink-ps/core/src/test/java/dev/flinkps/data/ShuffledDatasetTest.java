package dev.flinkps.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.internal.wire.WireWriter;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ShuffledDatasetTest {
    @Test
    void aPositionHasTheBytesThatCheckpointsHoldAndLeadsToTheNextExample() throws IOException {
        Dataset<Long> data = Dataset.of(
                        Codec.longs(),
                        List.of(LongStream.range(0, 20_000).boxed().toList()))
                .shuffled(7);
        try (Dataset.Reader<Long> first = data.open(data.share(0, 1, 128).get(0), (name, sum, count) -> {})) {
            for (int i = 0; i < 17_000; i++) {
                first.next();
            }
            byte[] stored = new WireWriter()
                    .number(1)
                    .number(0)
                    .number(1)
                    .number(128)
                    .number(17_000)
                    .toBytes();
            assertThat(first.position()).isEqualTo(stored);
            try (Dataset.Reader<Long> restored = data.open(stored, (name, sum, count) -> {})) {
                assertThat(restored.next()).isNotNull().isEqualTo(first.next());
            }
        } finally {
            data.release();
        }
    }
}
