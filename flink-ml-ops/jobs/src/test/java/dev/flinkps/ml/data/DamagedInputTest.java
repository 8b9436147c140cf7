package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.data.BadInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;

/** Whatever is done to a file, reading it gives sound examples or an error that names the file. */
class DamagedInputTest {
    private static final List<String> PIECES = List.of(
            ",",
            ";",
            ":",
            "::",
            "\"",
            "\t",
            " ",
            "\n",
            "\r",
            "#",
            "-",
            ".",
            "e",
            "1e99",
            "NaN",
            "{",
            "}",
            "[",
            "\\",
            "\0",
            "\ufeff",
            "9".repeat(30),
            "é");

    enum Sample {
        LIBSVM(RecordFormat.libSvm(), "1 3:1 7:0.5 # note\n-1 2:1e3 qid:4\n0 9:1 12:1 \n"),
        WEIGHTED(
                RecordFormat.libSvm()
                        .with("weight", "0")
                        .with("classes", "1,2,3")
                        .withLabels(Labels.NUMBER),
                "1 0:2 3:1\n3 0:1 7:2\n2 4:1\n"),
        CSV(
                RecordFormat.csv().with("weight", "w"),
                "Title\nsize;\"na;me\";w;label\n1,5;a;1;1\n2.000,5;\"b\"\"c\";2;0\n;;1;yes\n"),
        JSON(
                RecordFormat.jsonLines(),
                "{\"label\":1,\"a\":{\"b\":[1,\"x\",{\"c\":null}]}}\n{\"label\":false,\"n\":\"2.5\"}\n"),
        CRITEO(RecordFormat.criteo(), ("1" + "\t3".repeat(13) + "\t68fd1e64".repeat(26) + "\n").repeat(2)),
        RATINGS(RecordFormat.ratings(), "user,item,rating\n1,007,4.5\nann,\"a, b\",2\n3,4,5,978300760\n"),
        EDGES(null, "source target\n1 2\n% note\na,b,0.5\n3\t4\n");

        @SuppressWarnings("ImmutableEnumChecker")
        final RecordFormat format;

        final String text;

        Sample(RecordFormat format, String text) {
            this.format = format;
            this.text = text;
        }
    }

    private static byte[] damaged(byte[] whole, Random random) throws IOException {
        int from = random.nextInt(whole.length + 1);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(whole, 0, from);
        out.write(
                random.nextInt(4) == 0
                        ? new byte[] {(byte) random.nextInt()}
                        : PIECES.get(random.nextInt(PIECES.size())).getBytes(UTF_8));
        int to = random.nextInt(10) == 0 ? whole.length : Math.min(whole.length, from + random.nextInt(6));
        out.write(whole, to, whole.length - to);
        return out.toByteArray();
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(plain);
        }
        return bytes.toByteArray();
    }

    @Property(seed = "1", tries = 5000, generation = GenerationMode.RANDOMIZED)
    void damageIsReadOrNamed(@ForAll Sample sample, @ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] bytes = random.nextInt(8) == 0 ? gzip(sample.text.getBytes(UTF_8)) : sample.text.getBytes(UTF_8);
        for (int times = 1 + random.nextInt(4); times > 0; times--) {
            bytes = damaged(bytes, random);
        }
        Path file = Files.write(Files.createTempFile("damaged", null), bytes);
        try {
            if (sample.format == null) {
                NodePairs.at(file.toString())
                        .forEach((a, b) -> assertThat(List.of(a, b)).doesNotContain(""));
                return;
            }
            ExampleFiles.at(file.toString(), sample.format).forEach(example -> {
                assertThat(example.label()).isFinite();
                assertThat(example.weight()).isFinite().isNotNegative();
                IntStream.range(0, example.size())
                        .forEach(i -> assertThat(example.value(i)).isFinite());
            });
        } catch (BadInputException e) {
            assertThat(e).hasMessageStartingWith(file.toString());
        } finally {
            Files.delete(file);
        }
    }
}
