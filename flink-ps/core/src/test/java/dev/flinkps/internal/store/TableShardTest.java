package dev.flinkps.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.internal.keys.KeyNumbers;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableShardTest {
    @Property(tries = 100, seed = "1")
    void anyCacheGivesWhatAPlainMapGives(@ForAll long seed) {
        Random random = new Random(seed);
        ParameterTable table = ParameterTable.sparse("t", 2);
        RowStore store = new MemoryRowStore();
        Supplier<TableShard> open =
                () -> new TableShard(table, 0, store, new Sharding(8, 1), 0, new CacheBudget(1L << random.nextInt(17)));
        long[] pool = LongStream.concat(
                        LongStream.of(0, -1, Long.MIN_VALUE, Long.MAX_VALUE),
                        random.longs(600).map(key -> key >> random.nextInt(64)))
                .toArray();
        Map<Long, Float> expected = new HashMap<>();
        TableShard shard = open.get();
        for (int round = 0; round < 12; round++) {
            List<TableShard.Pushed> pushes = new ArrayList<>();
            for (int worker = random.nextInt(3); worker >= 0; worker--) {
                long[] keys = random.ints(random.nextInt(400), 0, pool.length)
                        .mapToLong(i -> pool[i])
                        .distinct()
                        .toArray();
                int[] hints = new int[keys.length];
                float[] read = shard.read(keys, hints);
                for (int i = 0; i < keys.length; i++) {
                    assertThat(read[2 * i + 1]).isEqualTo(expected.getOrDefault(keys[i], 0f));
                }
                float[] ones = new float[2 * keys.length];
                Arrays.fill(ones, 1);
                pushes.add(new TableShard.Pushed(new RowBatch(keys, ones), hints));
            }
            shard.apply(pushes, round);
            pushes.forEach(
                    push -> Arrays.stream(push.rows().keys()).forEach(key -> expected.merge(key, 1f, Float::sum)));
            if (random.nextBoolean()) {
                shard.flush();
                if (random.nextBoolean()) {
                    shard = open.get();
                    shard.preload(0, 0, 0);
                }
            }
        }
        Map<Long, Float> actual = new HashMap<>();
        shard.forEachRow((key, cells) -> actual.merge(key, cells[0], Float::sum));
        assertThat(actual).isEqualTo(expected);
    }

    @Property(tries = 100, seed = "2")
    void keysAreNumberedInOrderOfFirstUse(@ForAll long seed) {
        Random random = new Random(seed);
        KeyNumbers numbers = new KeyNumbers();
        for (int use = 0; use < 3; use++) {
            numbers.clear();
            Map<Long, Integer> expected = new LinkedHashMap<>();
            for (int call = 0; call < 3; call++) {
                int shift = List.of(0, 0, 0, 3, 27, 54).get(random.nextInt(6));
                long[] keys = random.longs(random.nextInt(700), random.nextInt(8) == 0 ? -1 : 0, 500)
                        .map(key -> key << shift)
                        .toArray();
                int[] actual = new int[keys.length];
                numbers.addAll(keys, keys.length, actual, 0);
                assertThat(actual)
                        .isEqualTo(Arrays.stream(keys)
                                .mapToInt(key -> expected.computeIfAbsent(key, unused -> expected.size()))
                                .toArray());
            }
            assertThat(Arrays.stream(numbers.keys(), 0, numbers.size()).boxed().toList())
                    .isEqualTo(List.copyOf(expected.keySet()));
        }
    }

    @Test
    void aShardThatNeverEvictedReadsNothingFromItsStore() {
        RowStore unreadable = new MemoryRowStore() {
            @Override
            public float[] read(int shard, long key) {
                throw new AssertionError("read key " + key);
            }
        };
        TableShard shard = new TableShard(
                ParameterTable.sparse("t", 1), 0, unreadable, new Sharding(8, 1), 0, new CacheBudget(1 << 20));
        assertThat(shard.read(LongStream.range(0, 5000).toArray(), new int[5000]))
                .containsOnly(0);
    }

    @Test
    void fewNewKeysAreLookedForInTheStore() {
        TableShard shard = new TableShard(
                ParameterTable.sparse("t", 1), 0, new MemoryRowStore(), new Sharding(8, 1), 0, new CacheBudget(32_000));
        Random random = new Random(1);
        for (int round = 0; round < 100; round++) {
            shard.apply(
                    List.of(new TableShard.Pushed(new RowBatch(random.longs(100).toArray(), new float[100]))), round);
        }
        assertThat(shard.rowCount()).isEqualTo(10_000);
        assertThat(shard.storeReads()).isBetween(1L, 500L);
    }

    @ParameterizedTest
    @ValueSource(longs = {2000, 1 << 20})
    void evictionBoundsTheStoreAtAnyCacheSize(long cacheBytes) {
        RowStore store = new MemoryRowStore();
        ParameterTable table = ParameterTable.sparse("t", 1).evictedAfter(Duration.ofSeconds(8));
        TableShard shard = new TableShard(table, 0, store, new Sharding(1, 1), 0, new CacheBudget(cacheBytes));
        for (int second = 1; second <= 100; second++) {
            shard.advanceTo(second);
            shard.apply(
                    List.of(new TableShard.Pushed(new RowBatch(
                            LongStream.range(second * 100L, second * 100L + 100).toArray(), new float[100]))),
                    0);
            shard.flush();
        }
        List<Long> keys = new ArrayList<>();
        shard.forEachRow((key, cells) -> keys.add(key));
        assertThat(keys).hasSize(900).allMatch(key -> key >= 9200);
        assertThat(shard.rowCount()).isBetween(900L, 1200L);
        assertThat(store.scan(0)).toIterable().hasSizeLessThanOrEqualTo(1200);
        assertThat(store.readBlock(0, 30)).isNull();
    }

    @Test
    void theLogOfACachedModelStaysWithinAFewTimesItsSize() {
        RowStore store = new MemoryRowStore();
        TableShard shard = new TableShard(
                ParameterTable.sparse("t", 1), 0, store, new Sharding(1, 1), 0, new CacheBudget(1 << 20));
        for (int round = 0; round < 50; round++) {
            shard.apply(
                    List.of(new TableShard.Pushed(
                            new RowBatch(LongStream.range(0, 1000).toArray(), new float[1000]))),
                    round);
            shard.flush();
            assertThat(store.readBlock(0, 0)).isNotNull();
            assertThat(store.readBlock(0, 3)).isNull();
        }
        assertThat(store.scan(0)).isExhausted();
    }

    @ParameterizedTest
    @ValueSource(longs = {100_000, 1 << 24})
    void aCheckpointWritesOnlyTheRowsThatChanged(long cacheBytes) {
        int[] written = {0};
        RowStore store = new MemoryRowStore() {
            @Override
            public void write(int shard, Map<Long, float[]> rows) {
                written[0] += rows.size();
                super.write(shard, rows);
            }

            @Override
            public void writeBlock(int shard, int number, byte[] block) {
                written[0] += RowBatch.read(new WireReader(block)).keys().length;
                super.writeBlock(shard, number, block);
            }
        };
        TableShard shard = new TableShard(
                ParameterTable.sparse("t", 1), 0, store, new Sharding(8, 1), 0, new CacheBudget(cacheBytes));
        for (int changed : new int[] {20_000, 200, 0}) {
            written[0] = 0;
            shard.apply(
                    List.of(new TableShard.Pushed(
                            new RowBatch(LongStream.range(0, changed).toArray(), new float[changed]))),
                    0);
            shard.read(LongStream.range(0, 20_000).toArray(), new int[20_000]);
            shard.flush();
            assertThat(written[0]).isEqualTo(changed);
        }
    }

    @Test
    void coldRowsAreReadInTheOrderOfTheStore() {
        List<Long> reads = new ArrayList<>();
        RowStore store = new MemoryRowStore() {
            @Override
            public float[] read(int shard, long key) {
                reads.add((long) shard << 32 | key);
                return super.read(shard, key);
            }
        };
        TableShard shard = new TableShard(
                ParameterTable.sparse("t", 1), 0, store, new Sharding(8, 1), 0, new CacheBudget(100_000));
        shard.apply(
                List.of(new TableShard.Pushed(
                        new RowBatch(LongStream.range(0, 20_000).toArray(), new float[20_000]))),
                0);
        reads.clear();
        shard.read(new Random(1).longs(0, 10_000).distinct().limit(300).toArray(), new int[300]);
        assertThat(reads).hasSize(300).isSorted();
    }

    @Test
    void initialValuesDependOnSeedTableAndKeyAlone() {
        float[] values = initial("t", 1, 1, 2);
        assertThat(values[0])
                .isEqualTo(initial("t", 1, 2, 1)[1])
                .isNotIn(values[1], initial("u", 1, 1)[0], initial("t", 2, 1)[0]);
        float[] many = initial("t", 1, LongStream.range(0, 20_000).toArray());
        assertThat(IntStream.range(0, many.length)
                        .mapToDouble(i -> many[i] * many[i])
                        .average()
                        .orElseThrow())
                .isCloseTo(4, within(0.15));
    }

    private static float[] initial(String name, long seed, long... keys) {
        ParameterTable table = ParameterTable.sparse(name, 1).initializedBy(Initializer.normal(2));
        return new TableShard(table, seed, new MemoryRowStore(), new Sharding(8, 1), 0, new CacheBudget(0))
                .read(keys, new int[keys.length]);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 1024, 1L << 32, 0x100000001L})
    void patternedKeysSpreadEvenlyOverServers(long step) {
        Sharding sharding = new Sharding(128, 8);
        int[] counts = new int[8];
        LongStream.range(0, 80_000).forEach(i -> counts[sharding.serverOf(i * step)]++);
        assertThat(Arrays.stream(counts)).allSatisfy(count -> assertThat(count).isBetween(8500, 11_500));
    }
}
