package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a column's cells mean, as its name and its sample show. A sample is written as cells between slashes. */
class CellMeaningsTest {
    private static RecordFormat settled(RecordFormat format, String record, String sample) {
        List<String> cells = Arrays.asList(sample.split("/", -1));
        List<String> records = IntStream.range(0, 1200)
                .mapToObj(i -> record.formatted(cells.get(i % cells.size())))
                .toList();
        return RecordFormat.ofModel(format.withSchemaOf(records, warning -> {})
                .with("format", "json")
                .properties());
    }

    private static RecordFormat json(String name, String sample) {
        return settled(RecordFormat.jsonLines(), "{\"" + name + "\":%s,\"label\":1}", sample);
    }

    private static RecordFormat csv(String name, String sample) {
        return settled(RecordFormat.csv().with("columns", name + ",label").with("separator", "tab"), "%s\t1", sample);
    }

    /** Features with names take the path through strings, so this also checks the one through bytes against it. */
    private static Map<String, Float> features(RecordFormat format, String value) {
        String record = "{\"" + format.fields().get(0).name() + "\":" + value + "}";
        SparseExample named = format.withNames().parse(record).orElseThrow();
        SparseExample plain = format.parse(record).orElseThrow();
        assertThat(plain.size()).isEqualTo(named.size());
        Map<String, Float> features = new LinkedHashMap<>();
        for (int i = 0; i < named.size(); i++) {
            assertThat(plain.key(i)).isEqualTo(named.key(i));
            assertThat(plain.value(i)).isEqualTo(named.value(i));
            features.put(named.name(i), named.value(i));
        }
        return features;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "x#Comedy|Drama/Drama/Drama|War/Comedy|War/War#list",
                "x#a;b/b/b;c/a;c#list",
                "x#1,2,3/2,3/3/1,3#list",
                "x#1,5/5,1/2,5/5,2#number",
                "x#Portland, OR/Portland, ME/Salem, OR/Salem, MA#category",
                "x#u1|i1/u1|i2/u2|i1/u2|i2#category",
                "x#a:0.5|b:0.25/b:1.5/a:0.1|c:2/c:0.3|b:1#list with weights",
                "x#[\"brand:7\", \"cat:3\"]/[\"brand:8\"]#list",
                "x#ios:14.2/ios:15.1/android:9.0#category",
                "x#[417, 426, 0]/[425, 0, 0]/[3, 9, 4]#list",
                "x#[-1, 426, 417]/[-1, -1, 0]#list",
                "x#[5, 24, None]/[7, None, None]/[3, 9, 4]#list",
                "x#[41, 180, None]/[35, 170, 70]#list of numbers",
                "item_ids#[417, 426]/[425, 3]#list",
                "x#[9, 4, 0]/[5, 0, 0]/[7, 3, 1]#list of numbers",
                "x#[1, 4, 0]/[0, 2, 0]/[7, 0, 1]#list of numbers",
                "n:token#10/3/15#category",
                "class:token_seq#Drama War/Drama/War#list",
                "age:float#10/3/15#number",
                "v:float_seq#0.5 2/1 3#list of numbers",
                "timestamp:float#1767303951/1767634887#time",
                "time_stamp#1767303951/1767634887#time",
                "createdAt#1767303951/1767634887#time",
                "event_ts_ms#1767303951123/1767634887456#time",
                "time_stamp#3/70#category and number"
            })
    void aKindFollowsFromTheNameAndTheCells(String name, String sample, String kind) {
        assertThat(csv(name, sample).fields().get(0).kind()).isEqualTo(kind);
    }

    @Test
    void recBolesTypesGiveTheLabelAndTheSeparator() {
        RecordFormat format = RecordFormat.csv().with("columns", "class:token_seq,v:float_seq,label:float");
        for (RecordFormat given : List.of(format, format.with("label", "label"))) {
            RecordFormat settled =
                    given.withSchemaOf(List.of("Drama War,0.5 2,1", "Drama,1 3,0", "War,1 3,0"), warning -> {});
            SparseExample example =
                    settled.withNames().parse("Drama War,0.5 2,1").orElseThrow();
            assertThat(example.label()).isEqualTo(1);
            assertThat(IntStream.range(0, example.size()).mapToObj(example::name))
                    .contains("class:token_seq=Drama", "class:token_seq=War", "v:float_seq.1 in [2, 4)");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "true/false",
                "1/0",
                "\"Yes\"/\"No\"",
                "true/0/1/false",
                "\"Y\"/\"N\"",
                "\"t\"/\"f\"",
                "1.0/0.0/null"
            })
    void aFlagIsTheSameInEachSpelling(String sample) {
        RecordFormat format = json("x", sample);
        assertThat(features(format, "true")).isNotEmpty().isNotEqualTo(features(format, "false"));
        assertThat(List.of("1", "1.0", "\"True\"", "\"yes\"", "\"Y\"", "\"t\""))
                .allSatisfy(cell -> assertThat(features(format, cell)).isEqualTo(features(format, "true")));
        assertThat(List.of("0", "0.0", "\"FALSE\"", "\"No\"", "\"N\"", "\"f\""))
                .allSatisfy(cell -> assertThat(features(format, cell)).isEqualTo(features(format, "false")));
    }

    @Test
    void oneAndTrueDifferAmongOtherNames() {
        assertThat(features(csv("x", "N/F/T"), "\"F\"")).containsOnlyKeys("x=F");
        assertThat(features(json("x", "true/\"maybe\""), "1")).containsOnlyKeys("x=1");
    }

    @Test
    void naIsANameWhereValuesAreMissingInAnotherWayOrAreCodes() {
        assertThat(List.of(
                        json("x", "\"NA\"/null/\"Asia\""),
                        json("x", "\"NA\"/null"),
                        csv("x", "NA//Asia"),
                        csv("x", "NA/EMEA/APAC"),
                        csv("x", "DE/FR")))
                .allSatisfy(format -> {
                    assertThat(features(format, "\"NA\"")).containsOnlyKeys("x=NA");
                    assertThat(features(format, "null")).isEmpty();
                    assertThat(features(format, "\"NaN\"")).isEmpty();
                });
        assertThat(features(json("x", "[\"NA\",\"EU\"]"), "[\"NA\",null]")).containsOnlyKeys("x=NA");
        assertThat(List.of(csv("x", "NA/Asia/Europe"), csv("x", "TRUE/NA/TRUE"), json("x", "1.5/\"NA\"/null")))
                .allSatisfy(format -> assertThat(features(format, "\"NA\"")).isEmpty());
    }

    @Test
    void paddingGivesNoFeature() {
        RecordFormat format = json("x", "[417,426,0,0]/[425,0,0,0]");
        assertThat(features(format, "[420,417,0,0.0]"))
                .containsOnlyKeys("x=417", "x=420")
                .isEqualTo(features(format, "[417,420]"))
                .isEqualTo(features(format, "[417,420,-1,null]"));
        assertThat(features(json("x", "[5,24,null]/[7,null,null]/[3,9,4]"), "[5,-1,null]"))
                .containsExactly(entry("x=5", 1f));
        assertThat(features(json("x", "[417,0]/[0,3,4]"), "[0]")).containsOnlyKeys("x=0");
    }

    @Test
    void aWeightIsItsNamesValue() {
        RecordFormat format = json("x", "[\"a:0.5\",\"b:2\"]");
        assertThat(List.of("\"drama:0.9|a:b:-2|news|off:0\"", "[\"drama:0.9\",\"a:b:-2\",null,\"news\"]"))
                .allSatisfy(cell -> assertThat(features(format, cell))
                        .containsExactly(entry("x=drama", 0.9f), entry("x=a:b", -2f), entry("x=news", 1f)));
        assertThatThrownBy(() -> features(format, "\"drama:NaN\""))
                .hasMessageContaining("the weight in \"drama:NaN\" is not a number");
        assertThatThrownBy(() -> features(format, "\"drama:1e99\"")).hasMessageContaining("does not fit");
    }

    @Test
    void aRecordsWeightOfNaNIsRefused() {
        RecordFormat table = RecordFormat.csv()
                .with("columns", "x,w,label")
                .with("weight", "w")
                .withSchemaOf(List.of("a,2,1"), warning -> {});
        RecordFormat ratings =
                RecordFormat.ratings().with("columns", "user,item,rating,w").with("weight", "w");
        assertThatThrownBy(() -> table.parse("a,NaN,1")).hasMessageContaining("weight");
        assertThatThrownBy(() -> table.withOptionalWeights().parse("a,NaN,1")).hasMessageContaining("weight");
        assertThatThrownBy(() -> ratings.parse("1,2,4,NaN")).hasMessageContaining("weight");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "0/1", "0/0/1/2/3"})
    void aCountKeepsItsSizeBeyondTheFewValuesOfItsSample(String sample) {
        RecordFormat format = json("clicks", sample);
        assertThat(features(format, "50").get("clicks"))
                .isPositive()
                .isLessThan(features(format, "5000").get("clicks"));
    }

    @ParameterizedTest
    @CsvSource({"x,\"ann\"", "user_id,7", "x,1.5", "x,true", "x,1.5/\"many\"/2.5"})
    void aListInAColumnOfSingleValuesIsRefused(String name, String sample) {
        assertThatThrownBy(() -> features(json(name, sample), "[\"ann\",\"bob\"]"))
                .hasMessageContainingAll(name, "there is a list, where training had only single values");
    }

    @Test
    void aSchemaOfVersion1KeepsItsEncodingAndItsText() {
        String schema =
                "{\"version\":1,\"sampled\":true,\"columns\":[{\"name\":\"x\",\"kind\":\"category\"},{\"name\":\"label\",\"kind\":\"label\"}]}";
        RecordFormat warm =
                settled(RecordFormat.jsonLines().with("schema", schema), "{\"x\":%s,\"label\":1}", "true/false");
        assertThat(warm.settings()).containsEntry("schema", schema);
        assertThat(features(warm, "1")).containsOnlyKeys("x=1");
        assertThat(features(warm, "\"NA\"")).isEmpty();
        assertThat(features(warm, "[\"a:0.5\",\"0\"]")).containsOnlyKeys("x=a:0.5", "x=0");
    }
}
