package dev.flinkps.internal.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class DistinctKeysTest {
    @Property(seed = "1", tries = 200)
    void eachPositionGetsTheOneRowOfItsKeyWhateverTheirSize(@ForAll long seed) {
        Random random = new Random(seed);
        DistinctKeys rows = new DistinctKeys();
        for (int batch = 0; batch < 4; batch++) {
            rows.clear();
            List<Long> all = new ArrayList<>();
            for (int call = random.nextInt(5); call > 0; call--) {
                long[] keys = random.longs(
                                random.nextInt(100),
                                random.nextInt(9) == 0 ? -5 : 0,
                                1L << (random.nextInt(9) == 0 ? 40 : 1 + random.nextInt(14)))
                        .toArray();
                rows.add(keys);
                Arrays.stream(keys).forEach(all::add);
            }
            rows.close();
            assertThat(rows.size()).isEqualTo(Set.copyOf(all).size());
            int extra = random.nextBoolean() ? rows.rowOf(77) : -1;
            assertThat(IntStream.range(0, all.size())
                            .mapToObj(position -> rows.keys()[rows.rowAt(position)])
                            .toList())
                    .isEqualTo(all);
            assertThat(extra < 0 || rows.keys()[extra] == 77).isTrue();
        }
    }
}
