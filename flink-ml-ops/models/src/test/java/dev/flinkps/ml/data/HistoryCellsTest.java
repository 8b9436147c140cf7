package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.table.Keys;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryCellsTest {
    private static RecordFormat settled(String setting, String value, String... records) {
        return RecordFormat.jsonLines()
                .with(setting, value)
                .withLabels(Labels.NUMBER_OR_NONE)
                .withSchemaOf(List.of(records), warning -> {});
    }

    private static List<Long> keysOf(RecordFormat format, String column, String record) {
        SparseExample example = format.parse(record).orElseThrow();
        SparseExample named = format.withNames().parse(record).orElseThrow();
        assertThat(named).isEqualTo(example);
        return IntStream.range(0, example.size())
                .filter(i -> example.field(i) == format.fieldOf(column))
                .mapToObj(example::key)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[7, 8, 9]",
                "[5, 6, 7, 8, 9]",
                "[0, 0, 7, 8, 9]",
                "[7, 8, 9, -1, null]",
                "[7.0, \"008\", \"9\", \"<pad>\"]",
                "\"6|7|8|9|0\"",
                "\"7 8 9\"",
                "\"(7, 8, 9)\"",
                "\"('7', '8', '9', None)\"",
                "\"[np.int64(7), np.int64(8), np.int64(9)]\"",
                "\"[np.str_('7'), np.str_('8'), np.str_('9')]\"",
                "\"7, 8, 9\"",
                "\"[7, 8, 9]\""
            })
    void aHistoryKeepsItsNewestElementsInOrderWithTheKeysOfTheCandidate(String history) {
        RecordFormat format = settled(
                "sequence", "seen:video:3", "{\"video\": 7, \"seen\": \"\"}", "{\"video\": 8, \"seen\": \"7\"}");

        assertThat(keysOf(format, "seen", "{\"video\": 1, \"seen\": " + history + "}"))
                .containsExactly(Keys.of("video=7"), Keys.of("video=8"), Keys.of("video=9"));
        assertThat(keysOf(format, "video", "{\"video\": 7.0, \"seen\": " + history + "}"))
                .containsExactly(Keys.of("video=7"));
    }

    @Test
    void anItemCalledZeroIsNoPaddingAndANameKeepsItsBlanks() {
        RecordFormat numbers =
                settled("sequence", "seen:video", "{\"video\": 0, \"seen\": [1]}", "{\"video\": 1, \"seen\": [0, 2]}");
        RecordFormat titles = settled("sequence", "seen:film", "{\"film\": \"Toy Story\", \"seen\": \"Up|Big Fish\"}");

        assertThat(keysOf(numbers, "seen", "{\"seen\": [0, -1]}")).containsExactly(Keys.of("video=0"));
        assertThat(keysOf(titles, "seen", "{\"seen\": \"Toy Story\"}")).containsExactly(Keys.of("film=Toy Story"));
    }

    @Test
    void twoColumnsShareTheirKeysAndKeepTheirFields() {
        RecordFormat format =
                settled("share", "to:from", "{\"from\": 12, \"to\": \"none given\"}", "{\"from\": 13, \"to\": 12}");

        assertThat(keysOf(format, "to", "{\"from\": 13, \"to\": \"012\"}")).containsExactly(Keys.of("from=12"));
        assertThat(format.sharing()).containsExactly(new RecordFormat.Sharing(1, 0, 0));
    }

    @ParameterizedTest
    @CsvSource({
        "seen:seen, one other column",
        "'seen:video,video:seen', one other column",
        "seen:label, needs columns of names",
        "seen:video:0, from 1 to 1000",
        "seen, LIST:COLUMN"
    })
    void whatCannotBeAHistoryIsRefused(String setting, String cause) {
        assertThatThrownBy(() -> settled("sequence", setting, "{\"label\": 1, \"video\": 7, \"seen\": [1]}"))
                .hasMessageContaining(cause);
    }

    @Test
    void theSampleShowsTheKindOfEachHead() {
        RecordFormat format = settled(
                "heads",
                "click,spend,stars,shelf",
                "{\"click\": true, \"spend\": 9.5, \"stars\": 4, \"shelf\": \"top\", \"city\": \"Bern\"}",
                "{\"click\": 0, \"spend\": 0, \"stars\": 2, \"shelf\": \"low\", \"city\": \"Oslo\"}");

        assertThat(format.heads())
                .map(head -> head.kind().orElseThrow())
                .containsExactly(HeadSpec.Kind.BINARY, HeadSpec.Kind.AMOUNT, HeadSpec.Kind.NUMBER, HeadSpec.Kind.CLASS);
        SparseExample example = format.parse("{\"spend\": 3, \"stars\": null, \"shelf\": \"Top\", \"city\": \"Bern\"}")
                .orElseThrow();
        assertThat(IntStream.range(0, 4).mapToObj(example::label)).containsExactly(Float.NaN, 3f, Float.NaN, 1f);
        assertThat(example.size()).isEqualTo(1);
    }

    private static String[] records(IntFunction<String> record) {
        return IntStream.rangeClosed(1, 200).mapToObj(record).toArray(String[]::new);
    }

    @Test
    void aHistoryThatCannotMeetItsCandidateIsRefused() {
        String[] prefixed = records(at -> "{\"video\": \"v%d\", \"seen\": [%d, 3]}".formatted(at, at + 1));
        String[] alike = records(at -> "{\"video\": %d, \"seen\": [%d, 3]}".formatted(at, at + 1));

        assertThatThrownBy(() -> settled("sequence", "seen:video", prefixed)).hasMessageContaining("no name in common");
        assertThatThrownBy(() -> settled("sequence", "video:seen", alike))
                .hasMessageContaining("comes before its candidate");
    }

    @Test
    void aHeadIsZeroWithoutTheOneThatItIsGiven() {
        RecordFormat format = settled(
                "heads",
                "click,buy,given=click",
                "{\"click\": 1, \"buy\": 0, \"city\": \"Bern\"}",
                "{\"click\": 0, \"city\": \"Oslo\"}");

        assertThat(format.parse("{\"click\": 0, \"buy\": null, \"city\": \"Oslo\"}")
                        .orElseThrow()
                        .label(1))
                .isZero();
        assertThat(format.parse("{\"click\": 1, \"city\": \"Oslo\"}")
                        .orElseThrow()
                        .label(1))
                .isNaN();
        assertThatThrownBy(() -> format.parse("{\"click\": 0, \"buy\": 1, \"city\": \"Oslo\"}"))
                .hasMessageContaining("whose label is 0");
    }
}
