package dev.flinkps.ml.internal.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.data.Codecs;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.RecordReader;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.table.ParameterTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ColumnBatchTest {
    private static final List<String> NAMES = List.of(
            "a",
            "ab",
            "Bern",
            "12345678",
            "123456789",
            "a long name of a place",
            "Zürich",
            "TRUE",
            "true",
            " a",
            "NA",
            "",
            "7.0",
            "7",
            "b\0");
    private static final List<String> COUNTS =
            List.of("", "0", "1", "01", "1.0", "33", "34", "-2", "9999", "12345678", "123456789", "2.5", "n/a", "1e3");
    private static final List<String> LISTS = List.of("", "x", "x|y", "y|x", "y|z|x", "z");

    private static String pick(List<String> cells, Random random) {
        return cells.get(random.nextInt(cells.size()));
    }

    private static List<String> records(int count, Random random) {
        return Stream.generate(() -> String.join(
                        ",",
                        String.valueOf(random.nextInt(2)),
                        pick(NAMES, random),
                        pick(COUNTS, random),
                        pick(LISTS, random),
                        "u" + random.nextInt(3000),
                        pick(NAMES, random),
                        pick(COUNTS, random)))
                .limit(count)
                .toList();
    }

    private static RecordFormat format(List<String> sample) {
        return RecordFormat.csv()
                .with("columns", "label,place,count,tags,user,other,price")
                .with("numeric", "price")
                .with("multi", "tags")
                .with("cross", "other:tags")
                .withSchemaOf(sample, warning -> {});
    }

    private static List<SparseExample> read(RecordFormat format, List<String> records) {
        RecordReader reader = format.reader();
        return records.stream().map(record -> reader.read(record).orElseThrow()).toList();
    }

    /** Each row as its cells' codes, fields and features. */
    private static List<String> describe(ColumnBatch batch) {
        return IntStream.range(0, batch.rows())
                .mapToObj(row -> IntStream.range(batch.rowStart(row), batch.rowStart(row + 1))
                                .map(batch::cellAt)
                                .mapToObj(cell -> cell + "@" + batch.field(cell)
                                        + IntStream.range(batch.start(cell), batch.start(cell + 1))
                                                .mapToObj(feature -> batch.key(feature) + ":" + batch.value(feature))
                                                .toList())
                                .toList()
                        + " of " + batch.sizeOf(row))
                .toList();
    }

    @Test
    void aCellThatIsReadLaterHasTheFeaturesThatItHasWhenItIsReadAtOnce() {
        List<String> records = records(2000, new Random(1));
        RecordFormat format = format(records);
        // Names come only from reading each cell at once, and through its text.
        assertThat(read(format, records)).isEqualTo(read(format.withNames(), records));
    }

    @Test
    void aBatchIsTheSameHoweverItsExamplesWereRead() {
        ColumnBatch reused = new ColumnBatch();
        for (int seed = 0; seed < 8; seed++) {
            Random random = new Random(seed);
            List<String> records = records(1 + random.nextInt(1500), random);
            RecordFormat format = format(records(300, random));
            List<List<SparseExample>> ways = List.of(
                    read(format, records),
                    read(format, records),
                    read(format, records).stream()
                            .map(example ->
                                    Codecs.decode(SparseExample.CODEC, Codecs.encode(SparseExample.CODEC, example)))
                            .toList());
            int stretch = 1 + seed * seed;
            List<SparseExample> mixed = IntStream.range(0, records.size())
                    .mapToObj(row -> ways.get(row / stretch % ways.size()).get(row))
                    .toList();
            List<String> written = describe(ColumnBatch.of(ways.get(2)));
            assertThat(describe(reused.fill(ways.get(0)))).isEqualTo(written);
            assertThat(describe(reused.fill(mixed))).isEqualTo(written);
        }
    }

    @Test
    void aCellThatComesAgainIsThereOnce() {
        ColumnBatch batch = ColumnBatch.of(List.of(
                new SparseExample(1, new long[] {5, 9, 6}, new float[] {1, 1, 2}, new int[] {3, 1, 3}),
                new SparseExample(0, new long[] {9, 5, 6}, new float[] {1, 1, 2}, new int[] {1, 3, 3}),
                new SparseExample(0, new long[] {9, 6, 5}, new float[] {1, 2, 1}, new int[] {2, 3, 3}),
                new SparseExample(0, new long[0], new float[0])));
        assertThat(describe(batch))
                .containsExactly(
                        "[0@1[9:1.0], 2@3[5:1.0, 6:2.0]] of 3",
                        "[0@1[9:1.0], 2@3[5:1.0, 6:2.0]] of 3",
                        "[1@2[9:1.0], 3@3[6:2.0, 5:1.0]] of 3",
                        "[] of 0");
        assertThat(batch.sumByRow(new double[] {1, 10, 100, 1000})).containsExactly(101, 101, 1010, 0);
    }

    @Test
    void aTableThatCountsSightingsHearsOfEachExampleUpToItsLimit() {
        SparseExample often = new SparseExample(1, new long[] {7}, new float[] {1});
        SparseExample twice = new SparseExample(1, new long[] {8}, new float[] {1});
        List<Long> requested = new ArrayList<>();
        ColumnBatch.of(List.of(often, twice, often, often, twice, often))
                .pullFrom(
                        ParameterTable.sparse("weights", 1).admittedAfter(3),
                        (table, keys) -> LongStream.of(keys).forEach(requested::add));
        assertThat(requested).containsExactly(7L, 8L, 7L, 7L, 8L);
    }
}
