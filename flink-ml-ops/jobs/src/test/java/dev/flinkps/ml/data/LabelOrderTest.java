package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LabelOrderTest {
    @TempDir
    Path folder;

    private final Random random = new Random(7);

    private LabelOrder orderOf(int rows, IntUnaryOperator label, String rest, boolean numbers) throws IOException {
        Path file = Files.write(
                folder.resolve("data.svm"),
                IntStream.range(0, rows)
                        .mapToObj(row -> label.applyAsInt(row) + rest)
                        .toList());
        return ExampleFiles.at(file.toString(), RecordFormat.libSvm().withLabels(Labels.NUMBER))
                .labelOrder(numbers);
    }

    private LabelOrder orderOf(int rows, IntUnaryOperator label) throws IOException {
        return orderOf(rows, label, " 1:1", false);
    }

    private int click(double rate) {
        return random.nextDouble() < rate ? 1 : 0;
    }

    @Test
    void commonRareAndDriftingLabelsAreMixed() throws IOException {
        for (double rate : new double[] {0.5, 0.03, 0.002, 0.0001, 0}) {
            assertThat(orderOf(50_000, row -> click(rate)))
                    .as("at a rate of %s", rate)
                    .isEqualTo(LabelOrder.MIXED);
        }
        assertThat(orderOf(50_000, row -> click(0.05 + row / 100_000.0))).isEqualTo(LabelOrder.MIXED);
        assertThat(orderOf(50_000, row -> row / 40 % 2)).as("by user").isEqualTo(LabelOrder.MIXED);
    }

    @Test
    void classesThatFollowEachOtherAreSorted() throws IOException {
        assertThat(orderOf(100, row -> row / 50)).isEqualTo(LabelOrder.SORTED);
        assertThat(orderOf(30_000, row -> row / 3000)).isEqualTo(LabelOrder.SORTED);
    }

    @Test
    void aFewPositivesAtTheEndOfALargeFileAreFound() throws IOException {
        assertThat(orderOf(100_000, row -> row < 99_950 ? 0 : 1, " 1:1" + " ".repeat(150), false))
                .isEqualTo(LabelOrder.SORTED);
    }

    @Test
    void amountsCountAsHighOrLow() throws IOException {
        assertThat(orderOf(5000, row -> row, " 1:1", true)).isEqualTo(LabelOrder.SORTED);
        assertThat(orderOf(5000, row -> random.nextInt(100), " 1:1", true)).isEqualTo(LabelOrder.MIXED);
    }

    @Test
    void zerosAfterAnOrdinaryLogAreOneBlock() throws IOException {
        assertThat(orderOf(60_000, row -> row < 20_000 ? click(0.25) : 0)).isEqualTo(LabelOrder.ONE_BLOCK);
        assertThat(orderOf(60_000, row -> row < 54_000 ? click(0.25) : 0)).isEqualTo(LabelOrder.ONE_BLOCK);
    }
}
