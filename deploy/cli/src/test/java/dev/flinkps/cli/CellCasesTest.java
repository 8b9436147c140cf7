package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Small files that were once misread, from the folder beside the data sets. A record is read by the schema of each. */
class CellCasesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "column-name-not-understood/dev.tsv#csv#{\"user_id:token\":3,\"class:token_seq\":\"Drama War\",\"timestamp:float\":1705671900}#user_id:token=3 class:token_seq=Drama class:token_seq=War timestamp:float.hour=13 timestamp:float.weekday=5",
                "column-name-not-understood/dev.csv#csv#{\"time_stamp\":1705671900}#time_stamp.hour=13 time_stamp.weekday=5",
                "flag-as-number/dev.jsonl#json#{\"is_member\":1}#is_member=true",
                "na-is-a-value/dev.train.jsonl#json#{\"region\":\"NA\"}#region=NA",
                "padded-id-list/dev.train.jsonl#json#{\"hist_item_id\":[420,417,0,0]}#hist_item_id=420 hist_item_id=417",
                "weighted-tags/dev.train.csv#csv#{\"tags\":\"drama:0.9|news:0.5\"}#tags=drama tags=news"
            })
    void aRecordGivesTheFeaturesThatItsWriterMeant(String file, String format, String record, String features)
            throws IOException {
        RecordFormat trained = ExampleFiles.at(
                        SharedData.file("../cases/" + file).normalize().toString(),
                        RecordFormat.csv().with("format", format))
                .withSchema(warning -> {})
                .resolvedFormat();
        SparseExample example = RecordFormat.ofModel(trained.properties())
                .with("format", "json")
                .withNames()
                .parse(record)
                .orElseThrow();

        assertThat(IntStream.range(0, example.size()).mapToObj(example::name)).containsExactly(features.split(" ", -1));
    }
}
