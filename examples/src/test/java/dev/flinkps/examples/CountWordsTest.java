package dev.flinkps.examples;

class CountWordsTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    @Test
    void aWordsSecondSightingSeesTheFirst() throws Exception {
        DataStream<String> words = FLINK.environment().fromData("to", "be", "to");
        assertThat(CountWords.count(words).executeAndCollect(9)).containsExactly("to was seen 0.0 times before", "be was seen 0.0 times before", "to was seen 1.0 times before");
    }
}
