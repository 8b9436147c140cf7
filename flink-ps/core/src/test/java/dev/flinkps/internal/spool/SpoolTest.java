package dev.flinkps.internal.spool;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class SpoolTest {
    private static List<Integer> read(Spool spool, OptionalLong seed, long skipped) throws IOException {
        List<Integer> numbers = new ArrayList<>();
        Spool.Pass pass = spool.read(seed, skipped);
        for (byte[] record = pass.next(); record != null; record = pass.next()) {
            numbers.add(ByteBuffer.wrap(record).getInt());
        }
        return numbers;
    }

    private static Spool filled(int count) throws IOException {
        Spool spool = new Spool(64, 4096);
        for (int i = 0; i < count; i++) {
            spool.append(ByteBuffer.allocate(4 + i % 3).putInt(i).array());
        }
        return spool;
    }

    @Property(seed = "1", tries = 50)
    void aPassHasEachRecordOnceAndResumesAnywhere(
            @ForAll long seed, @ForAll @IntRange(max = 3000) int count, @ForAll @IntRange(max = 100) int percent)
            throws IOException {
        try (Spool spool = filled(count)) {
            List<Integer> inOrder = IntStream.range(0, count).boxed().toList();
            List<Integer> shuffled = read(spool, OptionalLong.of(seed), 0);
            int skipped = count * percent / 100;
            assertThat(shuffled.stream().sorted().toList()).isEqualTo(inOrder);
            assertThat(read(spool, OptionalLong.of(seed), skipped)).isEqualTo(shuffled.subList(skipped, count));
            assertThat(read(spool, OptionalLong.empty(), skipped)).isEqualTo(inOrder.subList(skipped, count));
        }
    }

    @Test
    void everyStretchOfASortedFileFarLargerThanTheWindowHasTheMixOfTheWhole() throws IOException {
        try (Spool spool = filled(50_000)) {
            List<Integer> shuffled = read(spool, OptionalLong.of(1), 0);
            assertThat(shuffled).isNotEqualTo(read(spool, OptionalLong.of(2), 0));
            for (int from = 0; from < 50_000; from += 500) {
                assertThat(shuffled.subList(from, from + 500).stream()
                                .filter(number -> number < 25_000)
                                .count())
                        .isBetween(220L, 280L);
            }
        }
    }
}
