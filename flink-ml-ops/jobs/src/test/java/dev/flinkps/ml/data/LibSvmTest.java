package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class LibSvmTest {
    private static final String CLEAN = "1 3:1 17:0.5 9000000000:-2\n-1 4:1 5:1 6:1\n1\n";
    private static final List<SparseExample> EXPECTED = List.of(
            new SparseExample(1, new long[] {3, 17, 9_000_000_000L}, new float[] {1, 0.5f, -2}),
            new SparseExample(0, new long[] {4, 5, 6}, new float[] {1, 1, 1}),
            new SparseExample(1, new long[0], new float[0]));

    @TempDir
    Path folder;

    private ExampleFiles open(byte[] content) throws IOException {
        return ExampleFiles.at(
                Files.write(folder.resolve("data.svm"), content).toString(),
                RecordFormat.libSvm().withLabels(Labels.BINARY));
    }

    private static List<SparseExample> readAll(ExampleFiles data) throws IOException {
        List<SparseExample> examples = new ArrayList<>();
        data.forEach(examples::add);
        return examples;
    }

    private static byte[] gzip(String... members) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (String member : members) {
            try (OutputStream out = new GZIPOutputStream(bytes)) {
                out.write(member.getBytes(UTF_8));
            }
        }
        return bytes.toByteArray();
    }

    static Stream<byte[]> savedForms() throws IOException {
        Stream<String> texts = Stream.of(
                CLEAN,
                CLEAN.strip(),
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                CLEAN.replace("\n", "\r\r\n"),
                "\ufeff" + CLEAN,
                CLEAN + "\u001a",
                CLEAN.replace(" ", "\t"),
                CLEAN.replace(" ", " \u00a0 "),
                CLEAN.replace("\n", " \n\n \t\n  "),
                "# title\n" + CLEAN.replace("\n", " # 7:1\n"),
                CLEAN.replace("-", "\u2212"),
                "+1.0 qid:3 003:1. 8:0 +17:5E-1 9000000000:-2.00000000000000000000\n0 4:+1 5:.1e1 6:1.0\n1e0\n");
        return Stream.concat(
                texts.map(text -> text.getBytes(UTF_8)),
                Stream.of(
                        gzip(CLEAN),
                        gzip(CLEAN.substring(0, 9), CLEAN.substring(9)),
                        ("\ufeff" + CLEAN).getBytes(StandardCharsets.UTF_16LE),
                        CLEAN.getBytes(StandardCharsets.UTF_16BE)));
    }

    @ParameterizedTest
    @MethodSource("savedForms")
    void filesAsPeopleSaveThemReadLikeTheCleanOne(byte[] content) throws IOException {
        assertThat(readAll(open(content))).isEqualTo(EXPECTED);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1 7:|\"7:\" has no value",
                "1 7|\"7\" has no value",
                "1,0.5,3|Is this CSV?",
                "1;2|Is this CSV?",
                "1 7:0,5|decimal point",
                "1 7:nan|not a finite number",
                "1 7:1f|not a finite number",
                "1 7:1e99|too large",
                "1 a:1|not a whole number",
                "1 :1 2:1|not a whole number",
                "1 9223372036854775808:1|64-bit",
                "2 7:1|the label is 2",
                "7:1 8:1|no label",
                "yes 7:1|the label \"yes\""
            })
    void aBadLineIsNamedOrCountedAndSkipped(String line, String reason) throws IOException {
        ExampleFiles data = open(("\r\n" + CLEAN + line + "\n").getBytes(UTF_8));
        assertThatThrownBy(() -> readAll(data))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("data.svm:5: ")
                .hasMessageContaining(reason);
        assertThat(readAll(data.skippingBadLines())).isEqualTo(EXPECTED);
        assertThat(data.skippingBadLines().forEach(example -> {})).isEqualTo(1);
    }

    @Test
    void theLineLimitIsExact() throws IOException {
        String longest = "1" + " ".repeat(Cells.MAX_RECORD_BYTES - 1);
        assertThat(readAll(open((longest + "\r\n" + CLEAN).getBytes(UTF_8)))).hasSize(4);
        for (String extra : List.of(" ", longest + longest)) {
            ExampleFiles data = open((longest + extra + "\r\n" + CLEAN).getBytes(UTF_8));
            assertThatThrownBy(() -> readAll(data))
                    .hasMessageContaining(":1: the line is longer than the limit of 16 MiB");
            assertThat(readAll(data.skippingBadLines())).isEqualTo(EXPECTED);
        }
    }

    @Test
    void unusableFilesAreRefused() throws IOException {
        assertThatThrownBy(() ->
                        ExampleFiles.at(folder + "/none", RecordFormat.libSvm().withLabels(Labels.BINARY)))
                .hasMessageContaining("no such file");
        assertThatThrownBy(() ->
                        ExampleFiles.at(folder.toString(), RecordFormat.libSvm().withLabels(Labels.BINARY)))
                .hasMessageContaining("is empty");
        assertThatThrownBy(() -> open(new byte[0])).hasMessageContaining("is empty");
        assertThatThrownBy(() -> open("\n# nothing\n".getBytes(UTF_8))).hasMessageContaining("is empty");
        assertThatThrownBy(() -> open("BZh91AY".getBytes(UTF_8))).hasMessageContaining("bzip2");
        assertThatThrownBy(() -> readAll(open(Arrays.copyOf(gzip(CLEAN), 30)))).hasMessageContaining("truncated gzip");
        assertThatThrownBy(() -> readAll(open(Arrays.copyOf(gzip(CLEAN, CLEAN), gzip(CLEAN).length + 3))))
                .hasMessageContaining("truncated gzip");
        byte[] flipped = gzip(CLEAN);
        for (int at : List.of(10, flipped.length - 6)) {
            flipped[at] ^= 0x07;
            assertThatThrownBy(() -> readAll(open(flipped))).hasMessageContaining("damaged or truncated gzip");
            flipped[at] ^= 0x07;
        }
    }

    @Test
    void aFolderIsReadByNameWithoutHiddenFiles() throws IOException {
        Path odd = Files.createDirectories(folder.resolve("my data %20#1: x").resolve("b"));
        Files.writeString(odd.resolve("part-T10:00 %41"), "1\n");
        Files.createSymbolicLink(odd.resolve(".#lock"), odd.resolve("gone"));
        Files.write(odd.resolveSibling("a.gz"), gzip(CLEAN.substring(0, CLEAN.length() - 2)));
        Files.writeString(odd.resolveSibling("_SUCCESS"), "junk");
        Files.writeString(odd.resolveSibling(".DS_Store"), "junk");
        assertThat(readAll(ExampleFiles.at(
                        odd.getParent().toString(), RecordFormat.libSvm().withLabels(Labels.BINARY))))
                .isEqualTo(EXPECTED);
    }

    @Test
    void theFingerprintFollowsTheContent() throws IOException {
        assertThat(open(CLEAN.getBytes(UTF_8)).fingerprint())
                .isEqualTo(open(CLEAN.getBytes(UTF_8)).fingerprint())
                .isNotEqualTo(open(CLEAN.replace('4', '8').getBytes(UTF_8)).fingerprint());
    }

    @ParameterizedTest
    @CsvSource({"1,3,false", "1,3,true", "3,2,false", "9,2,true", "5,4,false"})
    void sharesCoverEachExampleOnceWhereverReadingIsResumed(int files, int workers, boolean zipped) throws IOException {
        for (int file = 0; file < files; file++) {
            String text = IntStream.range(file * 3000, (file + 1) * 3000)
                    .mapToObj(key -> "1 " + key + ":1 1234567:0.25 7654321:1\r\n\r\n")
                    .collect(Collectors.joining());
            Files.write(folder.resolve("part" + file), zipped ? gzip(text) : text.getBytes(UTF_8));
        }
        ExampleFiles data =
                ExampleFiles.at(folder.toString(), RecordFormat.libSvm().withLabels(Labels.BINARY));
        List<Long> keys = new ArrayList<>();
        for (int worker = 0; worker < workers; worker++) {
            for (Deque<byte[]> positions = new ArrayDeque<>(data.share(worker, workers, 0)); !positions.isEmpty(); ) {
                try (Dataset.Reader<SparseExample> reader = data.open(positions.remove(), (name, sum, count) -> {})) {
                    for (SparseExample example = reader.next(); example != null; example = reader.next()) {
                        keys.add(example.key(0));
                        if (keys.size() % 701 == 0) {
                            positions.add(reader.position());
                            break;
                        }
                    }
                }
            }
        }
        assertThat(keys.stream().sorted().toList())
                .isEqualTo(LongStream.range(0, files * 3000L).boxed().toList());
    }

    @Property(tries = 500, seed = "1")
    void numbersOfAnyLengthParseAsTheJdkParsesThem(@ForAll long seed) throws BadLine {
        Random random = new Random(seed);
        long[] keys = random.longs(12).map(key -> key >> random.nextInt(64)).toArray();
        float[] values = new float[keys.length];
        StringBuilder line = new StringBuilder("1");
        for (int i = 0; i < keys.length; i++) {
            String value = random.nextBoolean()
                    ? "1"
                    : BigDecimal.valueOf((random.nextLong() >> random.nextInt(64)) | 1, random.nextInt(20))
                            .toPlainString();
            values[i] = (float) Double.parseDouble(value);
            line.append(' ').append(keys[i]).append(':').append(value);
        }
        byte[] text = (line + " 5:1 6:1 7:1 8:1 9:1 ").getBytes(UTF_8);
        assertThat(SparseExample.of(RecordFormat.libSvm().unwrap().parser().parse(text, 0, line.length())))
                .isEqualTo(new SparseExample(1, keys, values));
    }
}
