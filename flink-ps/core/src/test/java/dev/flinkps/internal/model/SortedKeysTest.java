package dev.flinkps.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedKeysTest {
    /** Hashes, small indices, and both together, which crowds one bucket. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 33, 1000, 20_000})
    void keysOfAnySpreadComeOutInOrderWithTheirPlaces(int size) {
        SplittableRandom random = new SplittableRandom(size);
        for (int hashesInTen : new int[] {10, 0, 1}) {
            long[] keys = random.longs(size)
                    .map(hash -> random.nextInt(10) < hashesInTen ? hash : hash % 100_000)
                    .distinct()
                    .toArray();
            SortedKeys sorted = SortedKeys.of(Arrays.copyOf(keys, keys.length + 5), keys.length);
            assertThat(sorted.keys()).isEqualTo(Arrays.stream(keys).sorted().toArray());
            assertThat(Arrays.stream(sorted.places())
                            .map(place -> keys[(int) place])
                            .toArray())
                    .isEqualTo(sorted.keys());
        }
    }
}
