package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that are read by a schema. */
class SchemaTest {
    private static final String CLEAN =
            "price,city,shop,label\n1234.5,Zürich,101,1\n0.25,\"say \"\"hi\"\",\nall\",100000,0\n,Oslo,7,1\n";

    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();

    private ExampleFiles files(String text, RecordFormat format) throws IOException {
        return ExampleFiles.at(Files.writeString(folder.resolve("data"), text).toString(), format);
    }

    private RecordFormat settle(String text, RecordFormat format) throws IOException {
        return files(text, format).withSchema(warnings::add).resolvedFormat();
    }

    private static List<SparseExample> all(ExampleFiles files) throws IOException {
        List<SparseExample> examples = new ArrayList<>();
        files.forEach(examples::add);
        return examples;
    }

    private List<SparseExample> read(String text, RecordFormat format) throws IOException {
        return all(files(text, format).withSchema(warnings::add));
    }

    private List<SparseExample> score(String text, RecordFormat trained) throws IOException {
        ExampleFiles files = files(text, RecordFormat.ofModel(trained.properties()));
        files.reviewColumns(warnings::add);
        return all(files);
    }

    private static List<Long> keys(SparseExample example) {
        return IntStream.range(0, example.size()).mapToObj(example::key).toList();
    }

    private static String column(String name, Stream<String> cells) {
        return "label," + name + "\n"
                + cells.map(cell -> "1,\"" + cell + "\"\n").collect(Collectors.joining());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '~',
            value = {
                "[None, 'buy']#[null, \"buy\"]",
                "[nan 'buy' None 'a b']#[\"buy\", \"a b\"]",
                "[102.  nan   7.]#[102, 7]",
                "['a\\r\\nb\\tc']#[\"a\\r\\nb\\tc\"]"
            })
    void aListAsPandasPrintsItIsTheListOfJson(String printed, String json) throws IOException {
        RecordFormat trained = settle("label,x\n1,\"['a', 'b']\"\n", RecordFormat.csv());
        Map<String, String> asJson = new TreeMap<>(trained.properties());
        asJson.put("spec.format", "json");
        assertThat(keys(score(column("x", Stream.of(printed)), trained).get(0)))
                .isNotEmpty()
                .isEqualTo(keys(all(files("{\"label\": 1, \"x\": " + json + "}", RecordFormat.ofModel(asJson)))
                        .get(0)));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "x#59695e83;12345678;0b153874#category",
                "x#59695e83;12345678#category",
                "x#1.5;2;3#number",
                "x#1;20;300.0#category and number",
                "user_id#1;20;300#category",
                "x#9007199254740993;9007199254740992#category",
                "x#1;2;3;4;5;6;7;8;9;oops#category and number",
                "x#2;3;4;5more#category",
                "x#1.5;2.5;unknown;unknown;3.5#words or numbers",
                "x#;NA#words or numbers",
                "x#2024-01-05;2024-01-06 10:00#time",
                "timestamp#1704067200;1704153600#time",
                "x#1704067200000;1704153600000#time",
                "x#1.2.10;1.3.11#category",
                "x#['a', 'b'];[]#list",
                "x#[3, 7];[4]#list",
                "x#[0.5, 7];[4, 1]#list of numbers",
                "Unnamed: 0#0;1#ignored"
            })
    void aColumnsKindIsSettledFromAllItsCells(String name, String cells, String kind) throws IOException {
        assertThat(settle(column(name, Arrays.stream(cells.split(";", -1))), RecordFormat.csv())
                        .fields()
                        .get(1)
                        .kind())
                .isEqualTo(kind);
    }

    @Test
    void aStrayCellInAColumnOfNumbersIsABadLine() {
        String text = column("age", IntStream.range(0, 100).mapToObj(i -> i == 70 ? "old" : String.valueOf(i % 40)));
        assertThatThrownBy(() -> read(text, RecordFormat.csv()))
                .hasMessageContaining("data:72: in column \"age\", \"old\" is not a number")
                .hasMessageContaining("the setting `categorical`");
    }

    @Test
    void aWholeNumberGivesItsNameAndItsMagnitude() throws IOException {
        List<SparseExample> examples = read("label,n\n1,1030\n1,1031\n1,2000\n1,5\n", RecordFormat.csv());
        assertThat(examples.get(0).key(0)).isEqualTo(Keys.of("n=1030"));
        assertThat(examples.stream()
                        .map(other -> keys(other).stream()
                                .filter(keys(examples.get(0))::contains)
                                .count()))
                .containsExactly(3L, 2L, 1L, 0L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\ufeffprice;city;shop;label\r\n1.234,5;Zürich;101,0;1\r\n0,25;\"say \"\"hi\"\",\r\nall\";100.000;0\r\n;Oslo;7;1\r\n;;;\r\n",
                "Sales\n\nPrice\tCity\tShop\tLabel\n1234,5\tZu\u0308rich\t101\tTRUE\n0,25\t\"say \"\"hi\"\",\nall\"\t100000\tFALSE\nNA\t Oslo \t7\tTRUE",
                "price,city,shop,label\n$1234.5,Zürich,1.01e2,1\n25%,\"say \\\"hi\\\",\nall\",1e+05,-1\nprice,city,shop,label\n\\N,Oslo,7.00,1\n"
            })
    void csvAsPeopleSaveItGivesTheSameExamples(String text) throws IOException {
        assertThat(read(text, RecordFormat.csv())).isEqualTo(read(CLEAN, RecordFormat.csv()));
    }

    @Test
    void windows1252AndAReplacementCharacterAreRead() throws IOException {
        List<SparseExample> clean = read(CLEAN, RecordFormat.csv());
        Path latin = Files.writeString(folder.resolve("latin"), CLEAN, ISO_8859_1);
        assertThat(all(ExampleFiles.at(latin.toString(), RecordFormat.csv()).withSchema(warnings::add)))
                .isEqualTo(clean);
        assertThat(all(ExampleFiles.at(latin.toString(), RecordFormat.csv())))
                .isEqualTo(all(files(CLEAN, RecordFormat.csv())));
        assertThat(keys(all(files("label,city,note\n1,Zürich,o\ufffdk\n", RecordFormat.csv()))
                        .get(0)))
                .contains(Keys.of("city=Zürich"));
    }

    @Test
    void jsonAndOtherOrdersOfColumnsGiveTheExamplesOfTheCsv() throws IOException {
        RecordFormat trained = settle(CLEAN, RecordFormat.csv());
        SparseExample first = score(CLEAN, trained).get(0);
        assertThat(score("shop,label,city,price\n101,1,Zürich,1234.5\n", trained))
                .containsExactly(first);
        assertThat(score(
                        "{\"shop\":101.0,\"City\":\"Zürich\",\"price\":\"1234.5\",\"label\":true}",
                        trained.with("format", "json")))
                .containsExactly(first);
        assertThat(RecordFormat.ofModel(trained.properties()).parse("1234.5;Zürich;101;1"))
                .contains(first);
        assertThat(IntStream.range(0, first.size())
                        .mapToObj(i -> trained.fields().get(first.field(i)).name()))
                .containsExactly("price", "price", "price", "city", "shop");
        assertThat(warnings).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-01-19T13:45:00",
                "2024-01-19 13:45:10.123456Z",
                "2024-01-19T15:45:00+02:00",
                "2024-01-19 13:45:00 UTC",
                "2024/1/19 1:45 PM",
                "19.01.2024 13:45",
                "19/01/2024 13:45",
                "1/19/24 13:45",
                "19-Jan-2024 13:45",
                "Friday, January 19th, 2024 at 1:45 pm",
                "Fri, 19 Jan 2024 13:45:00 GMT",
                "19/Jan/2024:06:45:00 -0700",
                "20240119T134500Z",
                "1705671900",
                "1705671900000",
                "45310.5729"
            })
    void aTimeGivesItsHourAndWeekdayInAnySpelling(String time) throws IOException {
        assertThat(keys(read(column("at", Stream.of(time)), RecordFormat.csv().with("dates", "at"))
                        .get(0)))
                .containsExactly(Keys.of("at.hour=13"), Keys.of("at.weekday=5"));
    }

    @Test
    void theOrderOfDayAndMonthIsProvenSavedOrAskedFor() throws IOException {
        String ambiguous = column("at", Stream.of("01/02/2024"));
        assertThatThrownBy(() -> read(ambiguous, RecordFormat.csv())).hasMessageContaining("`date-order=dmy`");
        assertThat(keys(read(ambiguous, RecordFormat.csv().with("date-order", "mdy"))
                        .get(0)))
                .contains(Keys.of("at.weekday=2"));
        RecordFormat dayFirst = settle(column("at", Stream.of("01/02/2024", "13/02/2024")), RecordFormat.csv());
        assertThat(keys(score(ambiguous, dayFirst).get(0))).contains(Keys.of("at.weekday=4"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Comedy|Sci Fi",
                " Comedy | Sci Fi|",
                "['Comedy', 'Sci Fi']",
                "['Comedy' 'Sci Fi']",
                "[Comedy, Sci Fi]",
                "{Comedy,\"\"Sci Fi\"\"}",
                "Comedy,Sci Fi"
            })
    void aListGivesItsNamesInAnySpelling(String list) throws IOException {
        SparseExample example = read(
                        column("g", Stream.of(list)), RecordFormat.csv().with("multi", "g"))
                .get(0);
        assertThat(keys(example)).containsExactly(Keys.of("g=Comedy"), Keys.of("g=Sci Fi"));
        assertThat(example)
                .isEqualTo(read("{\"label\":1,\"g\":[\"Comedy\",\"Sci Fi\"]}", RecordFormat.jsonLines())
                        .get(0));
    }

    @Test
    void aCrossHasAKeyForEachCombination() throws IOException {
        RecordFormat format = RecordFormat.csv().with("multi", "b").with("cross", "a:b");
        List<List<Long>> crossed = read("label,a,b\n1,x,y\n1,y,x\n1,x,y|z\n1,x,\n", format).stream()
                .map(example -> IntStream.range(0, example.size())
                        .filter(i -> example.field(i) == 3)
                        .mapToObj(example::key)
                        .toList())
                .toList();
        assertThat(crossed).map(List::size).containsExactly(1, 1, 2, 0);
        assertThat(crossed.get(2)).containsAll(crossed.get(0)).doesNotContainAnyElementsOf(crossed.get(1));
    }

    @Test
    void aListDoesNotDecideTheDecimalMarkOfAnotherColumn() throws IOException {
        String text = "label,kg,tags\n1,1.250,\"3,7\"\n0,2.500,4\n";
        RecordFormat raw = RecordFormat.csv().with("numbers", "raw");
        assertThatThrownBy(() -> read(text, raw)).hasMessageContaining("the setting `decimal`");
        assertThat(read(text, raw.with("multi", "tags")).get(0).value(0)).isEqualTo(1.25f);
        RecordFormat german = settle("label;kg\n1;0,5\n0;1.250\n", raw);
        assertThat(score("kg;x\n1.250;a\n", german).get(0).value(0)).isEqualTo(1250);
    }

    @Test
    void foldersOfPartitionsGiveColumns() throws IOException {
        Path root = folder.resolve("table");
        for (String part : List.of("label=1/city=S%C3%A3o Paulo", "label=0/city=__HIVE_DEFAULT_PARTITION__")) {
            Files.writeString(Files.createDirectories(root.resolve(part)).resolve("part-0.csv"), "plan,n\ngold,\n");
        }
        assertThat(ExampleFiles.formatAt(root.toString())).contains("csv");
        List<SparseExample> examples =
                all(ExampleFiles.at(root.toString(), RecordFormat.csv()).withSchema(warnings::add));
        assertThat(examples).extracting(SparseExample::label).containsExactly(0f, 1f);
        assertThat(examples)
                .map(SchemaTest::keys)
                .containsExactly(
                        List.of(Keys.of("plan=gold")), List.of(Keys.of("plan=gold"), Keys.of("city=São Paulo")));
    }

    @Test
    void aModelTrainedWithoutAHeaderScoresWithoutItsLabel() throws IOException {
        RecordFormat trained = settle("1,5,x\n0,6,y\n", RecordFormat.csv().with("label", "1"));
        assertThat(score("5,x\n6,y\n", trained))
                .map(SchemaTest::keys)
                .isEqualTo(score("1,5,x\n0,6,y\n", trained).stream()
                        .map(SchemaTest::keys)
                        .toList())
                .hasSize(2);
    }

    @Test
    void aFieldThatTheSampleLackedIsStillLearned() throws IOException {
        String text = "{\"label\":1,\"a\":\"x\"}\n".repeat(5000) + "{\"label\":0,\"late\":\"59695e83\"}\n";
        assertThat(keys(read(text, RecordFormat.jsonLines()).get(5000))).containsExactly(Keys.of("late=59695e83"));
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(
                        "label,a\n1,x\n", Map.of("numeric", "b"), "There is no column \"b\" for the setting `numeric`"),
                Arguments.of(
                        "label,a\n1,x\n", Map.of("cross", "a:b"), "There is no column \"b\" for the setting `cross`"),
                Arguments.of("label,a\n1,x\n", Map.of("cross", "a"), "two to four"),
                Arguments.of("label,a\n1,x\n", Map.of("cross", "a:label"), "is the label"),
                Arguments.of(
                        "label,a\n1,2\n",
                        Map.of("numeric", "a", "categorical", "a"),
                        "and also with the setting `numeric`"),
                Arguments.of("label,a\n1,x\n1,\"y\n0,z\n", Map.of(), "data:3: a quote is not closed"),
                Arguments.of("[{\"label\":1},\n{\"label\":0}\n]", Map.of("format", "json"), "holds a JSON array"),
                Arguments.of("{\n  \"label\": 1\n}", Map.of("format", "json"), "holds indented JSON"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void whatIsCertainlyWrongIsRefused(String text, Map<String, String> given, String message) {
        Map<String, String> settings = new TreeMap<>(Map.of("format", "csv"));
        settings.putAll(given);
        assertThatThrownBy(() -> read(text, RecordFormat.of(settings)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({
        "'1 0 -1',,both 0 and -1",
        "'0 0',,none is 1",
        "'1 1',,each is 1",
        "'a b c',a,more than two",
        "'a b',c,No label"
    })
    void labelsOfOneOrThreeClassesAreReported(String labels, String positive, String warning) throws IOException {
        RecordFormat format =
                positive == null ? RecordFormat.csv() : RecordFormat.csv().with("positive", positive);
        files("x,label\nk," + labels.replace(" ", "\nk,"), format)
                .withSchema(warnings::add)
                .verify(warnings::add);
        assertThat(warnings).singleElement().asString().contains(warning);
    }

    @Test
    void aSchemaFromALaterReleaseIsRefused() {
        assertThatThrownBy(() ->
                        RecordFormat.csv().with("schema", "{\"version\":99}").parse("1,2"))
                .hasMessageContaining("Upgrade");
    }

    @Test
    void damagedTablesAreReadAsFiniteNumbersOrRefused() throws IOException {
        Random random = new Random(3);
        String alphabet = "\",;\t\n|[]{}'\\:./-e09 %\u001f\u0000é#";
        String table =
                "label,n,x,at,g,v\n" + "1,17,\"1.234,5\",2024-01-05 10:00,\"['a', 'b']\",\"[0.5, 2]\"\n".repeat(3);
        int refused = 0;
        for (int i = 0; i < 1500; i++) {
            StringBuilder text = new StringBuilder(table);
            random.ints(2, 0, text.length())
                    .forEach(at -> text.setCharAt(at, alphabet.charAt(random.nextInt(alphabet.length()))));
            try {
                assertThat(read(text.toString(), RecordFormat.csv()))
                        .allMatch(example ->
                                IntStream.range(0, example.size()).allMatch(at -> Float.isFinite(example.value(at))));
            } catch (BadInputException e) {
                assertThat(e).hasMessageContaining("data");
                refused++;
            }
        }
        assertThat(refused).isBetween(100, 1400);
    }
}
