package sqljoin;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;

/**
 * Joins generated impressions and clicks with an interval join of Flink SQL, in one process, and prints how many it has found.
 * The arguments are the broker, the two topics, the window in minutes, the parallelism and a folder for checkpoints.
 */
public final class IntervalJoin {
    private static final String LOOPBACK = "127.0.0.1";

    private static final List<String> FEATURES = Stream.concat(
                    IntStream.rangeClosed(1, 13).mapToObj(number -> "i" + number + " BIGINT"),
                    IntStream.rangeClosed(1, 26).mapToObj(number -> "c" + number + " STRING"))
            .toList();

    /** Each partition is in the order of time, and has a watermark of its own. */
    private static final String TABLE = """
            CREATE TABLE %s (
              id STRING, `time` BIGINT, %s
              ts AS TO_TIMESTAMP_LTZ(`time`, 3),
              WATERMARK FOR ts AS ts - INTERVAL '1' SECOND
            ) WITH (
              'connector' = 'kafka', 'properties.bootstrap.servers' = '%s', 'topic' = '%s', 'format' = 'json',
              'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'
            )""";

    private static final String JOIN = """
            SELECT c.id IS NOT NULL AS clicked, s.id, s.`time`, %s
            FROM shown s LEFT JOIN clicks c
            ON s.id = c.id AND c.ts BETWEEN s.ts AND s.ts + INTERVAL '%s' MINUTE""";

    private IntervalJoin() {}

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env =
                StreamExecutionEnvironment.createLocalEnvironment(Integer.parseInt(args[4]), settings(args[5]));
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.executeSql(TABLE.formatted("shown", String.join(", ", FEATURES) + ",", args[0], args[1]));
        tables.executeSql(TABLE.formatted("clicks", "", args[0], args[2]));
        String features = FEATURES.stream()
                .map(column -> "s." + column.substring(0, column.indexOf(' ')))
                .collect(Collectors.joining(", "));
        Table joined = tables.sqlQuery(JOIN.formatted(features, args[3]));
        // COUNT in SQL would let the planner drop the features. Flink's own form of a row spares a conversion.
        tables.<RowData>toDataStream(
                        joined,
                        joined.getResolvedSchema().toPhysicalRowDataType().bridgedTo(RowData.class))
                .filter(new Count())
                .sinkTo(new DiscardingSink<>());
        JobExecutionResult result = env.execute("interval join");
        System.out.printf(
                "{\"impressions\":%d,\"positives\":%d,\"job_millis\":%d}%n",
                result.<Long>getAccumulatorResult("impressions"),
                result.<Long>getAccumulatorResult("positives"),
                result.getNetRuntime());
    }

    private static Configuration settings(String checkpoints) {
        return Configuration.fromMap(Map.ofEntries(
                Map.entry("rest.address", LOOPBACK),
                Map.entry("rest.bind-address", LOOPBACK),
                Map.entry("jobmanager.bind-host", LOOPBACK),
                Map.entry("taskmanager.bind-host", LOOPBACK),
                Map.entry("restart-strategy.type", "none"),
                Map.entry("pipeline.object-reuse", "true"),
                Map.entry("taskmanager.memory.managed.size", "1g"),
                Map.entry("state.backend.type", "rocksdb"),
                Map.entry("state.backend.rocksdb.use-bloom-filter", "true"),
                Map.entry("state.backend.rocksdb.compression.per.level", "NO_COMPRESSION"),
                Map.entry("execution.checkpointing.interval", "10s"),
                Map.entry("execution.checkpointing.incremental", "true"),
                Map.entry("execution.checkpointing.dir", checkpoints)));
    }

    private static final class Count extends RichFilterFunction<RowData> {
        private static final long serialVersionUID = 1L;

        private final LongCounter impressions = new LongCounter();
        private final LongCounter positives = new LongCounter();

        @Override
        public void open(OpenContext context) {
            getRuntimeContext().addAccumulator("impressions", impressions);
            getRuntimeContext().addAccumulator("positives", positives);
        }

        @Override
        public boolean filter(RowData row) {
            impressions.add(1L);
            positives.add(row.getBoolean(0) ? 1L : 0L);
            return false;
        }
    }
}
