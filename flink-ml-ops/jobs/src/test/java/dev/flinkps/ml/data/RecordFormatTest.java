package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordFormatTest {
    private static final String CLEAN = "price,city,label\n1234.5,Zürich,1\n0.25,Oslo,0\n,\"a,b\",1\n";

    @TempDir
    Path folder;

    private ExampleFiles files(String text, RecordFormat format) throws IOException {
        return ExampleFiles.at(Files.writeString(folder.resolve("data"), text).toString(), format);
    }

    private List<SparseExample> read(String text, RecordFormat format) throws IOException {
        List<SparseExample> examples = new ArrayList<>();
        files(text, format).forEach(examples::add);
        return examples;
    }

    private static Map<Long, Float> features(SparseExample example) {
        return IntStream.range(0, example.size()).boxed().collect(Collectors.toMap(example::key, example::value));
    }

    @Test
    void namesBecomeTheirFnvHashes() throws IOException {
        assertThat(Keys.of("a")).isEqualTo(0xaf63dc4c8601ec8cL);
        List<SparseExample> examples = read(CLEAN, RecordFormat.csv().with("numbers", "raw"));
        assertThat(examples).extracting(SparseExample::label).containsExactly(1f, 0f, 1f);
        assertThat(features(examples.get(0))).isEqualTo(Map.of(Keys.of("price"), 1234.5f, Keys.of("city=Zürich"), 1f));
        assertThat(features(examples.get(2))).isEqualTo(Map.of(Keys.of("city=a,b"), 1f));
    }

    @Test
    void nearNumbersShareMoreBinsThanFarOnes() {
        RecordFormat format = RecordFormat.jsonLines();
        Set<Long> keys =
                features(format.parse("{\"label\":1,\"x\":1030}").orElseThrow()).keySet();
        assertThat(Stream.of(1031, 2000, 5000)
                        .map(x ->
                                features(format.parse("{\"label\":1,\"x\":" + x + "}")
                                                .orElseThrow())
                                        .keySet()
                                        .stream()
                                        .filter(keys::contains)
                                        .count()))
                .containsExactly(3L, 2L, 1L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\ufeffprice;city;label\r\n1.234,5;Zürich;1\r\n0,25;Oslo;0\r\n;a,b;1\r\n;;\r\n",
                "Sales, first quarter\n\nPrice\tCity\tLabel\n1234,5\tZürich\tTRUE\n\t\t\n0,25\tOslo\tFALSE\n\ta,b\tTRUE",
                "sep=,\nReport,,\n,,\n\"price\",\"city\",\"label\",,\n\"1,234.50\",\"Zürich\",\"1.0\",,\n25%, Oslo ,-1,,\nNA,\"a,b\",1,,\n",
                ",label,city,price\n0,1,Zu\u0308rich,$1234.5\n1,0,Oslo,2.5e-1\n,label,city,price\n2,1,\"a,b\",\n",
                "price,city,label\n\"1234,5\",Zürich,yes\n\"0,25\",Oslo,no\n# a comment\n,\"a,b\",yes\n"
            })
    void csvAsSpreadsheetsSaveItGivesTheSameExamples(String text) throws IOException {
        assertThat(read(text, RecordFormat.csv())).isEqualTo(read(CLEAN, RecordFormat.csv()));
    }

    @Test
    void jsonAndHeaderlessRecordsGiveTheExamplesOfTheFile() throws IOException {
        List<SparseExample> clean = read(CLEAN, RecordFormat.csv());
        assertThat(read(
                        "{\"city\":\"Zürich\",\"price\":1234.5,\"label\":true}\n\n{\"label\":0,\"price\":\"0.25\",\"city\":[\"Oslo\"]}\n{\"label\":1,\"price\":null,\"city\":\"a,b\"}",
                        RecordFormat.jsonLines()))
                .isEqualTo(clean);
        assertThat(read(CLEAN, RecordFormat.csv().with("label", "3"))).isEqualTo(clean);
        RecordFormat named = RecordFormat.csv().with("columns", "price,city,label");
        assertThat(read(CLEAN.substring(CLEAN.indexOf('\n')), named)).isEqualTo(clean);
        assertThat(CLEAN.lines().flatMap(line -> named.parse(line).stream())).containsExactlyElementsOf(clean);
    }

    @Test
    void scoringFindsTheSameFeaturesWithoutTheLabelColumn() throws IOException {
        RecordFormat byPosition = RecordFormat.csv().with("label", "1");
        for (String header : List.of("", "paid,a,b\n")) {
            RecordFormat resolved = files(header + "1,5,x\n0,6,y\n", byPosition)
                    .resolvedFormat()
                    .withLabels(Labels.OPTIONAL);
            Map<Long, Float> trained =
                    features(read(header + "1,5,x\n0,6,y\n", byPosition).get(0));
            assertThat(features(read(header.replace("paid,", "") + "5,x\n6,y\n", resolved)
                            .get(0)))
                    .isEqualTo(trained);
        }
    }

    @Test
    void columnsTakeTheirRoles() {
        RecordFormat format = RecordFormat.csv()
                .with("columns", "n,zip,note,trend")
                .with("label", "trend")
                .with("positive", "UP")
                .with("id", "n")
                .with("categorical", "zip")
                .with("ignore", "3")
                .withLabels(Labels.BINARY_OR_NONE);
        assertThat(format.parse("a7;0150;hello;up"))
                .contains(new SparseExample(1, new long[] {Keys.of("zip=0150")}, new float[] {1}).withId("a7"));
        assertThat(format.parse("a7;0150;hello;down").orElseThrow().label()).isZero();
        assertThat(format.parse("a7,0150,either|or;both,up")).isEqualTo(format.parse("a7;0150;hello;up"));
        assertThat(format.parse("a7;0150;hello;").orElseThrow().label()).isNaN();
    }

    @Test
    void criteoTakesHexadecimalIdsAsCategories() {
        String features = "\t".repeat(13) + "68e12345\t00001234" + "\t".repeat(24);
        assertThat(features(RecordFormat.criteo().parse("1\t" + features).orElseThrow()))
                .containsOnlyKeys(Keys.of("c1=68e12345"), Keys.of("c2=00001234"));
        assertThat(RecordFormat.criteo()
                        .withLabels(Labels.OPTIONAL)
                        .parse(features)
                        .orElseThrow()
                        .size())
                .isEqualTo(2);
    }

    static Stream<Arguments> badFiles() {
        return Stream.of(
                Arguments.of(
                        "csv",
                        "a,b\n1,2\n",
                        "data:1: Name the label column with the setting `label`. The columns are \"a\", \"b\""),
                Arguments.of("csv", "a,a,y\n1,2,1\n", "Two columns have the same name"),
                Arguments.of("csv", "a,y\n1,1\n1,1\n2\n", "data:4: the record has 1 cell, but needs 2"),
                Arguments.of(
                        "csv",
                        "a,y\n\"1,234\",1\n",
                        "data:2: in column \"a\", \"1,234\" may have a decimal comma or a thousands separator"),
                Arguments.of("csv", "a,y\n1,1\n2,1\n\"two\nlines,1\n", "data:4: a quote is not closed"),
                Arguments.of("csv", "a,y\n1,UP\n", "name the positive class with the setting `positive`"),
                Arguments.of("csv", "a,y\ninf,1\n", "not a finite number"),
                Arguments.of("csv", "a,y\n1,\n", "data:2: the record has no label"),
                Arguments.of("csv", "1 3:1\n", "No comma, semicolon, tab or bar"),
                Arguments.of("json", "[1]\n", "data:1: the record is not a JSON object"),
                Arguments.of("json", "{\"label\":1,\"a\":1e99}", "does not fit a 32-bit float"),
                Arguments.of("json", "{\"label\":1,\"a\":" + "[".repeat(5000), "not valid JSON"));
    }

    @ParameterizedTest
    @MethodSource("badFiles")
    void aBadFileNamesItsCause(String format, String text, String message) {
        assertThatThrownBy(() -> read(text, RecordFormat.of(Map.of("format", format))))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void damagedRecordsAreReadAsFiniteNumbersOrRefused() {
        Random random = new Random(5);
        String alphabet = "\",;\t{}[]:\\.-e09 %$(\u0000\ufeff#";
        int refused = 0;
        for (int i = 0; i < 20_000; i++) {
            StringBuilder text = new StringBuilder(
                    i % 2 == 0 ? "1,\"1.234,5\",abc,-3e2" : "{\"label\":1,\"a\":{\"b\":[1.5,\"x\"]}}");
            random.ints(3, 0, text.length())
                    .forEach(at -> text.setCharAt(at, alphabet.charAt(random.nextInt(alphabet.length()))));
            try {
                (i % 2 == 0 ? RecordFormat.csv().with("label", "1") : RecordFormat.jsonLines())
                        .parse(text.toString())
                        .ifPresent(example -> assertThat(IntStream.range(0, example.size()))
                                .allMatch(feature -> Float.isFinite(example.value(feature))));
            } catch (BadInputException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1000, 19_900);
    }
}
