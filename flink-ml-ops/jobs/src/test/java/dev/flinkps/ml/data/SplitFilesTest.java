package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.Dataset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files of four blocks, which two workers share. */
class SplitFilesTest {
    private static final int RECORDS = 17_500;
    private static final String FILLER = "x".repeat(1000);
    private static final List<Integer> ALL = IntStream.range(0, RECORDS).boxed().toList();

    @TempDir
    Path folder;

    private ExampleFiles files(IntFunction<String> note) throws IOException {
        String text = ALL.stream()
                .map(i -> "1," + i + "," + note.apply(i) + "\r\n")
                .collect(Collectors.joining("", "label,n,note\r\n", ""));
        return ExampleFiles.at(
                        Files.writeString(folder.resolve("data"), text).toString(),
                        RecordFormat.csv().with("id", "n").with("ignore", "note"))
                .withSchema(warning -> {})
                .splitFrom(0);
    }

    /** It stops now and then, and goes on from the position. */
    private static List<Integer> readBy(int worker, ExampleFiles files) throws IOException {
        List<Integer> ids = new ArrayList<>();
        for (Deque<byte[]> positions = new ArrayDeque<>(files.share(worker, 2, 0)); !positions.isEmpty(); ) {
            try (Dataset.Reader<SparseExample> reader = files.open(positions.remove(), (name, sum, count) -> {})) {
                for (SparseExample example = reader.next(); example != null; example = reader.next()) {
                    ids.add(Integer.valueOf(example.id()));
                    if (ids.size() % 2999 == 0) {
                        positions.add(reader.position());
                        break;
                    }
                }
            }
        }
        return ids;
    }

    private static List<Integer> readByBoth(ExampleFiles files) throws IOException {
        return Stream.concat(readBy(0, files).stream(), readBy(1, files).stream())
                .sorted()
                .toList();
    }

    @Test
    void workersTakeWholeBlocksEvenWhereLateRecordsHaveLineBreaks() throws IOException {
        ExampleFiles files = files(i -> i < 1000 ? FILLER : "\"" + FILLER + "\nand, so, on, \"\"for\"\"\nlines\"");
        assertThat(readBy(0, files)).startsWith(0, 1, 2);
        assertThat(readByBoth(files)).isEqualTo(ALL);
        List<Integer> apart = readByBoth(files.onlyEvery(10));
        assertThat(apart.size()).isBetween(1600, 1900);
        assertThat(Stream.concat(apart.stream(), readByBoth(files.withoutEvery(10)).stream())
                        .sorted()
                        .toList())
                .isEqualTo(ALL);
    }

    @Test
    void aCellThatLooksLikeRecordsIsNeverReadAsThem() throws IOException {
        ExampleFiles files = files(i -> i < 1000 ? FILLER : "\"" + FILLER + "\n1,-1,a\n\"");
        assertThatThrownBy(() -> readByBoth(files)).hasMessageContaining("splitByBytes()");
        assertThat(readByBoth(files.splitFrom(Reading.NEVER))).isEqualTo(ALL);
    }

    @Test
    void aBadLineIsNamedByItsNumberHoweverTheFileIsRead() throws IOException {
        ExampleFiles files = files(i -> i == 15_000 ? "too,many" : FILLER);
        assertThatThrownBy(() -> readByBoth(files)).hasMessageContaining("data:15002: the record has 4 cells");
        assertThatThrownBy(() -> files.mapBatches(List::size, size -> {}))
                .hasMessageContaining("data:15002: the record has 4 cells");
        List<Integer> ids = new ArrayList<>();
        long bad = files.skippingBadLines()
                .mapBatches(
                        batch -> batch.stream()
                                .map(example -> Integer.valueOf(example.id()))
                                .toList(),
                        ids::addAll);
        assertThat(bad).isEqualTo(1);
        assertThat(ids).isEqualTo(ALL.stream().filter(i -> i != 15_000).toList());
    }
}
