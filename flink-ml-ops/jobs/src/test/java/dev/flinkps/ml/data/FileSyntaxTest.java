package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files as other programs write them give the features that their writers meant. */
class FileSyntaxTest {
    private static final RecordFormat JSON = RecordFormat.jsonLines().with("numbers", "raw");
    private static final RecordFormat PARQUET = RecordFormat.parquet().with("numbers", "raw");
    private static final String DENSE = "{'label':1,'v':{'type':1,'values':[0.5,0.0,2.0]}}";
    private static final String SPARSE = "{'label':1,'v':{'type':0,'size':3,'indices':[0,2],'values':[0.5,2]}}";

    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();

    private String text(String name, String... lines) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), String.join("\n", lines).replace('\'', '"'))
                .toString();
    }

    private String parquet(String name) throws IOException {
        try (InputStream in = FileSyntaxTest.class.getResourceAsStream("/parquet/" + name + ".parquet")) {
            return Files.write(folder.resolve(name), in.readAllBytes()).toString();
        }
    }

    private RecordFormat settled(String path, RecordFormat format) throws IOException {
        return ExampleFiles.at(path, format).withSchema(warnings::add).resolvedFormat();
    }

    private static List<String> features(String path, RecordFormat format) throws IOException {
        List<String> rows = new ArrayList<>();
        ExampleFiles.at(path, format.withNames())
                .forEach(example -> rows.add(IntStream.range(0, example.size())
                        .mapToObj(i -> example.name(i)
                                + (example.value(i) == 1 ? "" : String.format(Locale.ROOT, "*%.1f", example.value(i))))
                        .sorted()
                        .collect(Collectors.joining(" "))));
        return rows;
    }

    private List<String> learned(String path, RecordFormat format) throws IOException {
        return features(path, settled(path, format));
    }

    @Test
    void parquetGivesTheFeaturesOfTheSameValuesInJson() throws IOException {
        RecordFormat format = settled(parquet("shapes"), PARQUET);
        String json = text(
                "same.jsonl",
                "{'label':1,'city':'Zürich','items':[10000000,1.2345678E7],'sizes':[1.5,NaN,190.5],'params':{'shop':'fr','home':'de'},'features':{'indices':[1,3],'values':[0.5,2]}}");

        assertThat(features(parquet("shapes"), format))
                .containsExactly(
                        "city=Zürich features=1*0.5 features=3*2.0 items=10000000*0.7 items=12345678*0.7 params.home=de params.shop=fr sizes.0*1.5 sizes.2*190.5",
                        "city=0005 features=0 features=1*3.0 features=3*4.0 params=x sizes.1*2.5",
                        "city=ff items=17");
        assertThat(features(json, format.with("format", "json")))
                .containsExactly(features(parquet("shapes"), format).get(0));
    }

    @Test
    void anIdThatPandasHasMadeAFloatHasItsDigitsWhateverTheModelsSyntax() throws IOException {
        String file = text("ids.jsonl", "{'label':1,'id':1.2345678E7,'ad':'x'}");
        RecordFormat first = JSON.with("id", "id").with("schema", "{\"version\":1,\"sampled\":false,\"columns\":[]}");
        List<String> ids = new ArrayList<>();
        ExampleFiles.at(file, first).withSchema(warnings::add).forEach(example -> ids.add(example.id()));

        assertThat(ids).containsExactly("12345678");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '`',
            value = {
                "[{'key':'b','value':'y'},{'value':'x','key':'A'}]#p.a=x p.b=y",
                "[['b','y'],['A','x'],['c',null]]#p.a=x p.b=y",
                "[['a',{'b':'x'}],['c',[['d','y']]],['e',['z']]]#p.a.b=x p.c.d=y p.e=z",
                "[['a','x'],['a','y']]#p.a=x*0.7 p.a=y*0.7",
                "[['a','x'],['b']]#p.0=a*0.7 p.0=x*0.7 p.1=b",
                "[[0.5,2.5]]#p.0.0*0.5 p.0.1*2.5",
                "[{'Name':'a','Value':'x'}]#p.a=x",
                "[{'key':'a','value':{'string_value':'x','int_value':null}}]#p.a.string_value=x",
                "[{'key':'a','value':[{'key':'b','value':'x'}]}]#p.a.b=x",
                "[{'sku':'s','more':[{'key':'a','value':'x'}]}]#p.0.more.a=x p.0.sku=s",
                "[{'key':'a','value':'x'},{'key':'a','value':'y'}]#p.a=x*0.7 p.a=y*0.7",
                "[{'key':'a'},{'key':'b','value':null}]#p=a*0.7 p=b*0.7",
                "[{'key':'c','mode':'minor'},{'name':'x'}]#p.0.key=c p.0.mode=minor p.1.name=x",
                "{'type':1,'values':['a']}#p.type p.values=a"
            })
    void anArrayOfKeysAndValuesIsAMapAndNothingElseIs(String value, String expected) throws IOException {
        assertThat(learned(text("a.jsonl", "{'label':1,'p':" + value + "}"), JSON))
                .containsExactly(expected);
    }

    @Test
    void theSchemaDecidesWhetherPairsAreAMap() throws IOException {
        String pairs = text("pairs.jsonl", "{'label':1,'p':[['a','x']]}", "{'label':1,'p':[[7,'y']]}");
        String map = text("map.jsonl", "{'label':1,'p':{'a':'x','7':'y'}}");
        String lists = text("lists.jsonl", "{'label':1,'p':[['a','x']]}", "{'label':1,'p':[['b']]}");

        assertThat(features(pairs, settled(map, JSON))).containsExactly("p.a=x", "p.7=y");
        assertThat(learned(lists, JSON)).containsExactly("p.0=a*0.7 p.0=x*0.7", "p.0=b");
    }

    @Test
    void aWholeFloatHasItsExactValue() throws IOException {
        assertThat(learned(parquet("float-id"), PARQUET)).containsExactly("shop_id=69884928", "shop_id=12345678848");
    }

    @Test
    void aVectorGivesTheSameFeaturesWhetherItIsStoredSparseOrDense() throws IOException {
        String both = text("both.jsonl", DENSE, SPARSE);
        String floated = text(
                "floated.jsonl", SPARSE.replace("0,'size':3,'indices':[0,2]", "0.0,'size':3.0,'indices':[0.0,2.0]"));

        assertThat(learned(floated, JSON)).containsExactly("v=0*0.5 v=2*2.0");
        assertThat(learned(both, JSON)).containsExactly("v=0*0.5 v=2*2.0", "v=0*0.5 v=2*2.0");
        assertThat(features(both, settled(text("dense.jsonl", DENSE), JSON)))
                .containsExactly("v.values.0*0.5 v.values.2*2.0", "v.values.0*0.5 v.values.2*2.0");
        assertThatThrownBy(() -> learned(text("bad.jsonl", SPARSE.replace("[0,2]", "[0]")), JSON))
                .hasMessageContaining("1 indices, but 2 values");
    }

    @Test
    void aParquetFileMayHaveOnlyNestedFeatures() throws IOException {
        assertThat(learned(parquet("only-nested"), PARQUET))
                .containsExactly("cart.0.sku=x cart.1.sku=y", "cart.0.sku=z");
    }

    @Test
    void onlyTheUsualEntriesOfAMapAreMissed() throws IOException {
        String rare = text(
                "rare.jsonl",
                "{'label':1,'seen':{'a':1,'b':1}}",
                "{'label':1,'seen':{'a':2}}",
                "{'label':0,'seen':{'a':3}}");
        ExampleFiles.at(parquet("map"), settled(rare, JSON).with("format", "parquet"))
                .reviewColumns(warnings::add);
        assertThat(warnings).isEmpty();

        String usual = text("usual.jsonl", "{'label':1,'seen':{'a':1,'b':1}}");
        ExampleFiles lacking =
                ExampleFiles.at(parquet("map"), settled(usual, JSON).with("format", "parquet"));
        assertThatThrownBy(() -> lacking.reviewColumns(warnings::add))
                .hasMessageContaining("lacks the model's column \"seen.b\"");
    }

    @Test
    void jsonWithoutALabelIsRefusedWithItsColumns() throws IOException {
        String events = text("events.jsonl", "{'after':{'label':1,'ad':'x'}}");

        assertThatThrownBy(() -> settled(events, JSON))
                .hasMessageContainingAll("Name the label column", "after.label")
                .hasMessageNotContaining("skip");
        assertThatThrownBy(() -> settled(events, JSON.with("label", "clicked")))
                .hasMessageContainingAll("no label column \"clicked\"", "after.label");
        assertThat(learned(events, JSON.with("label", "after.label"))).containsExactly("after.ad=x");
        assertThat(learned(events, JSON.withLabels(Labels.BINARY_OR_NONE))).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "_delta_log/00000000000000000000.json, a Delta Lake",
        "metadata/v1.metadata.json, an Iceberg",
        ".hoodie/hoodie.properties, a Hudi",
        "schema/schema-0, a Paimon"
    })
    void theFolderOfALakeTableIsRefusedFromAboveAndFromWithin(String marker, String kind) throws IOException {
        String file = text("lake/table/data/day=1/part.csv", "label,ad", "1,x");
        text("lake/table/" + marker, "{}");

        for (String path : List.of("lake", "lake/table", "lake/table/data/day=1")) {
            assertThatThrownBy(() -> ExampleFiles.at(folder.resolve(path).toString(), RecordFormat.csv()))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContainingAll("table holds " + kind + " table", "Export its current rows");
        }
        assertThat(learned(file, RecordFormat.csv())).containsExactly("ad=x");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '`',
            value = {
                "label,user,ad#csv",
                "user_id:token\tlabel:float#csv",
                "label|user#csv",
                ",'label';'7 day clicks'#csv",
                "{'label':1}#json",
                "1 3:1 7:0.5#",
                "1\t3:1#",
                "yes\t3:1#",
                "1,2 3:1#",
                "1 |f a,b#",
                "|y#",
                "tag|f a b#",
                "1\t5\t68fd1e64#"
            })
    void theFirstLineShowsTheFormatOfAFileWhoseNameDoesNot(String line, String format) throws IOException {
        assertThat(ExampleFiles.formatAt(text("part-0.txt", line)).orElse(null)).isEqualTo(format);
    }

    @Test
    void vowpalWabbitDropsWhatPrecedesATab() {
        RecordFormat vw = RecordFormat.vowpalWabbit().withLabels(Labels.NUMBER);

        assertThat(vw.parse("42\t1 |f a")).isEqualTo(vw.parse("1 |f a"));
        assertThat(vw.parse("a key\t3 2 'tag|f\ta")).isEqualTo(vw.parse("3 2 'tag|f a"));
        assertThat(vw.parse("42\t|f a")).isEqualTo(vw.parse("42 |f a"));
    }

    @Test
    void windows1252IsReadHoweverLateItsFirstAccentComes() throws IOException {
        Path file = Files.writeString(
                folder.resolve("late.csv"),
                "label,city\n" + "0,Bern\n".repeat(20_000) + "1,Zürich\n1,\"Malmö\nC\"\n1,Bogotá",
                ISO_8859_1);

        assertThat(learned(file.toString(), RecordFormat.csv()))
                .endsWith("city=Bern", "city=Zürich", "city=Malmö\nC", "city=Bogotá");
    }

    @Test
    void aDamagedByteDoesNotChangeHowTheRestOfAUtf8FileIsRead() throws IOException {
        Path file = Files.writeString(
                folder.resolve("cut.csv"),
                "label,city\n1,Z\u00c3\u00bcrich\n1,Z\u00c3\n1,Z\u00c3\u00bcrich\n",
                ISO_8859_1);

        assertThat(learned(file.toString(), RecordFormat.csv()))
                .containsExactly("city=Zürich", "city=Z\ufffd", "city=Zürich");
    }
}
