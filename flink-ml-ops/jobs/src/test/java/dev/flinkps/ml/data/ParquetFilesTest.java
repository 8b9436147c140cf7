package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.data.Dataset;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The column {@code n} of each file numbers its rows. */
class ParquetFilesTest {
    @TempDir
    Path folder;

    private double fractionRead;

    private ExampleFiles parquet(String name) throws IOException {
        try (InputStream in = ParquetFilesTest.class.getResourceAsStream("/parquet/" + name + ".parquet")) {
            Files.copy(in, folder.resolve(name));
        }
        return ExampleFiles.at(
                        folder.resolve(name).toString(), RecordFormat.parquet().with("id", "n"))
                .withSchema(warning -> {});
    }

    /** It stops after every so many examples, and goes on from the position. */
    private List<SparseExample> read(ExampleFiles files, byte[] start, int stopAfter) throws IOException {
        List<SparseExample> all = new ArrayList<>();
        for (byte[] position = start; ; ) {
            try (Dataset.Reader<SparseExample> reader = files.open(
                    position, (name, sum, count) -> fractionRead += name.equals(Dataset.FRACTION_READ) ? sum : 0)) {
                for (int i = 0; i < stopAfter; i++) {
                    SparseExample example = reader.next();
                    if (example == null) {
                        return all;
                    }
                    all.add(example);
                }
                position = reader.position();
            }
        }
    }

    private int[] numbers(ExampleFiles files, byte[] start, int stopAfter) throws IOException {
        return read(files, start, stopAfter).stream()
                .mapToInt(example -> Integer.parseInt(example.id()))
                .toArray();
    }

    private static int[] rows(int from, int to) {
        return IntStream.range(from, to).toArray();
    }

    private static String line(int n) {
        return n % 2 + "," + n + "," + (n % 7 == 0 ? "" : "city" + n * n % 23) + ","
                + (n % 5 == 0 ? "" : "user" + n * 7 % 601) + "," + (n % 3 == 0 ? "" : n % 40 + ".0") + ",\"a\r\r\nb"
                + n % 3 + "\",\n";
    }

    /** The file has two row groups, nulls, pages that end at different rows, and dictionaries that fall back to plain values. */
    @Test
    void aSmallFileGivesEachWorkerTheExamplesOfTheSameRowsInCsv() throws IOException {
        ExampleFiles parquet = parquet("flat").splitByBytes();
        Path text = Files.writeString(
                folder.resolve("flat.csv"),
                IntStream.range(0, 1500)
                        .mapToObj(ParquetFilesTest::line)
                        .collect(Collectors.joining("", "label,n,city,user,visits,note,nothing\n", "")));
        ExampleFiles csv = ExampleFiles.at(text.toString(), RecordFormat.csv().with("id", "n"))
                .withSchema(warning -> {});
        for (int workers : new int[] {1, 3}) {
            for (int worker = 0; worker < workers; worker++) {
                assertThat(read(parquet, parquet.share(worker, workers, 0).get(0), 1100))
                        .hasSize(1500 / workers)
                        .isEqualTo(read(csv, csv.share(worker, workers, 0).get(0), 1100));
            }
        }
    }

    @Test
    void workersTakeTurnsByRangesOfRowsWhateverTheRowGroups() throws IOException {
        ExampleFiles files = parquet("counted").splitFrom(0);
        // The first worker stops at the ends of its ranges, and the second within them.
        int[] first = numbers(files, files.share(0, 2, 0).get(0), 67_501);
        int[] second = numbers(files, files.share(1, 2, 0).get(0), 50_000);
        assertThat(Arrays.mismatch(
                        first,
                        IntStream.range(0, 270_000)
                                .filter(n -> n / 67_501 % 2 == 0)
                                .toArray()))
                .isNegative();
        assertThat(Arrays.mismatch(
                        second,
                        IntStream.range(0, 270_000)
                                .filter(n -> n / 67_501 % 2 == 1)
                                .toArray()))
                .isNegative();
        assertThat(fractionRead).isCloseTo(1, within(1e-6));
    }

    @Test
    void eachRowIsReadOnceByAnyNumberOfWorkers() throws IOException {
        ExampleFiles files = parquet("flat").splitFrom(0);
        for (int workers : new int[] {2, 7, 60}) {
            IntStream.Builder all = IntStream.builder();
            for (int worker = 0; worker < workers; worker++) {
                IntStream.of(numbers(files, files.share(worker, workers, 0).get(0), 200))
                        .forEach(all);
            }
            assertThat(all.build().toArray()).isEqualTo(rows(0, 1500));
        }
    }

    /** A place of one of two stripes, as version 2 stored it. */
    private static byte[] position(int toSkip, long row) {
        return ByteBuffer.allocate(37)
                .put((byte) 2)
                .putInt(0)
                .putInt(2)
                .putInt(toSkip)
                .putLong(row)
                .putLong(0)
                .putLong(row)
                .array();
    }

    @Test
    void storedPositionsGoOnByTheirOwnRule() throws IOException {
        ExampleFiles files = parquet("flat").splitFrom(0);
        assertThat(numbers(files, position(1, 1490), 2)).containsExactly(1491, 1493, 1495, 1497, 1499);
        assertThat(numbers(files, files.splitByRowGroups().share(1, 2, 0).get(0), 500))
                .isEqualTo(IntStream.range(0, 750).map(n -> 2 * n + 1).toArray());
        byte[] ofRanges = Files.readAllBytes(
                Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4/stripe-position"));
        assertThat(numbers(files, ofRanges, 2)).isEqualTo(rows(1490, 1500));

        ExampleFiles groups = parquet("five-groups").splitFrom(0);
        assertThat(numbers(groups, position(1, 4), 2)).containsExactly(4, 5, 9, 10, 11);
    }
}
