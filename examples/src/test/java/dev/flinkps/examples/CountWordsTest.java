package dev.flinkps.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.harness.FlinkCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CountWordsTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    @Test
    void aWordsSecondSightingSeesTheFirst() throws Exception {
        DataStream<String> words = FLINK.environment().fromData("to", "be", "to");
        assertThat(CountWords.count(words).executeAndCollect(9))
                .containsExactly(
                        "to was seen 0.0 times before", "be was seen 0.0 times before", "to was seen 1.0 times before");
    }
}
