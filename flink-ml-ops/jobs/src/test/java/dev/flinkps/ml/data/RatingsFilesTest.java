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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RatingsFilesTest {
    private static final RecordFormat TRAINING = RecordFormat.ratings();
    private static final RecordFormat SCORING = TRAINING.withLabels(Labels.OPTIONAL);

    @TempDir
    Path folder;

    private List<SparseExample> read(RecordFormat format, String text) throws IOException {
        List<SparseExample> examples = new ArrayList<>();
        ExampleFiles.at(Files.writeString(folder.resolve("ratings"), text).toString(), format)
                .forEach(examples::add);
        return examples;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ann,book1,5",
                "ann::book1::5::978300760",
                "My ratings\n\nreader;title;liked\nann;book1;5\n;;\n",
                "item_id:token\tuser_id:token\trating:float\nbook1\tann\t5",
                "Unnamed: 0,reader,title,liked\n0,ann,book1,5",
                "user,item,rating date,rating\nann,book1,20240101,5",
                "{\"stars\": 5, \"tags\": [\"a\"], \"Item_ID\": \"book1\", \"user\": \"ann\"}\n"
            })
    void eachLayoutGivesTheSameRating(String text) throws IOException {
        assertThat(read(TRAINING, text)).containsExactly(Ratings.of("ann", "book1", 5));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "user_id,item_id,timestamp\n1,10,1704067200",
                "user_id:token\titem_id:token\ttimestamp:float\n1\t10\t17",
                "user,item,created_at\n1,10,20240101",
                "user,item,session_id\n1,10,4",
                "1,10,1704067200\n1,11,1704153600"
            })
    void aTimeOrAnIdIsNoRatingUnlessItIsNamedAsOne(String text) throws IOException {
        assertThatThrownBy(() -> read(TRAINING, text))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("ratings:1: ")
                .hasMessageContaining("the setting `label`");
        assertThat(read(TRAINING.with("label", "3"), text)).isNotEmpty();
        assertThat(read(SCORING, text).get(0).id()).isEqualTo("1\t10");
    }

    @Test
    void aTimeIsNoUser() {
        assertThatThrownBy(() -> read(TRAINING, "timestamp,reader,title,rating\n17,ann,book1,5"))
                .hasMessageContaining("\"timestamp\" is a time");
    }

    @Test
    void jsonIsScoredByItsNamesAlsoAsASingleRecord() throws IOException {
        String json = "{\"user\":\"ann\",\"item\":\"book1\"}";
        assertThat(read(SCORING, json))
                .isEqualTo(read(SCORING, "user,item\nann,book1"))
                .containsExactly(SCORING.parse(json).orElseThrow());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"who\":\"ann\",\"what\":\"book1\"}",
                "[{\"user\":\"ann\",\"item\":\"book1\"}]",
                "[1, 10]",
                "{'user': 'ann', 'item': 'book1'}",
                "{\n  \"user\": 1,\n  \"item\": 10\n}",
                "{\"user\":1,\"item\":10}\n\"user\":1,\"item\":11}"
            })
    void otherJsonIsNeverScoredAsCsv(String text) {
        assertThatThrownBy(() -> read(SCORING, text)).hasMessageContaining("JSON");
    }

    @Test
    void anIdMayStartWithABrace() throws IOException {
        assertThat(read(TRAINING, "{7C9E-66},a,1\n[deleted],a,2"))
                .containsExactly(Ratings.of("{7C9E-66}", "a", 1), Ratings.of("[deleted]", "a", 2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"user,item\n1,2\n,\n3,4", ",\n1,2\n3,4", "1\t2\n\t\n3\t4"})
    void aRowOfEmptyCellsCannotBeScored(String text) {
        assertThatThrownBy(() -> read(SCORING, text)).hasMessageContaining("no user or no item");
    }

    @Test
    void aNumberIsOneIdInAnySpellingThatCannotBeHexadecimal() {
        RecordFormat format = TRAINING.with("id-spelling", "any");
        assertThat(List.of("100000", "1e+05", "1.0E5", "100000.0"))
                .allMatch(id -> Ratings.keyOf(Ratings.nameIn(format, id)) == 100_000);
        assertThat(List.of("1234e5", "1e5", "007"))
                .allMatch(id -> Ratings.keyOf(Ratings.nameIn(format, id)) == Keys.of(id));
        assertThat(Ratings.keyOf(Ratings.nameIn(TRAINING, "1e+05"))).isEqualTo(Keys.of("1e+05"));
    }

    @Test
    void aQuotedCellMayHoldALineBreak() throws IOException {
        assertThat(read(TRAINING, "user,item,rating,review\nann,a,5,\"good,\nbob,b,1\"\ncy,b,2,short"))
                .containsExactly(Ratings.of("ann", "a", 5), Ratings.of("cy", "b", 2));
    }
}
