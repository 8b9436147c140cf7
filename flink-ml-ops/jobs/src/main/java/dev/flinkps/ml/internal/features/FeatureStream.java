package dev.flinkps.ml.internal.features;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.EventFeed;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.queue.Backlog;
import dev.flinkps.ml.internal.roll.IdRules;
import dev.flinkps.publish.LookupWriter;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * The examples of a feed, with their features from events.
 *
 * @param examples with their times as timestamps
 * @param forWorkers the same, with a type that is quicker on the way into a loop
 */
public record FeatureStream(
        DataStream<SparseExample> examples, DataStream<SparseExample> forWorkers, DataStream<DeadLetter> deadLetters) {
    /** The names of two accumulators and metrics: the events that came after their step had closed, and the records that repeated another. */
    public static final String LATE = "late_events";

    public static final String REPEATS = "repeated_events";

    private static final String NAME = "features";

    /** Where a lookup table goes. */
    public interface Place extends Serializable {
        LookupWriter open() throws IOException;
    }

    /**
     * The lookup tables of a job.
     *
     * @param seed the folder of one that a new job starts from
     * @param directories those in which keys may be forgotten
     */
    public record Tables(
            @Nullable String seed,
            List<Place> published,
            @Nullable Place saved,
            List<String> directories) implements Serializable {
        public static final Tables NONE = new Tables(null, List.of(), null, List.of());
    }

    /**
     * Adds the operators.
     *
     * @param name starts the uids of the records' source
     * @param labels the feeds, by the numbers of their heads. They are read apart from those of a join, which has another clock
     */
    public static FeatureStream of(
            StreamExecutionEnvironment env,
            String name,
            EventFeed records,
            Map<Integer, EventFeed> labels,
            IdRules rules,
            Tables tables) {
        Format format = records.format().unwrap();
        EventFeed.Events<byte[]> shown = records.eventEntries(env, name, rules);
        DataStream<Block> arrivals = gathered(shown.events(), NAME + "/records");
        for (int head : labels.keySet()) {
            // Their operators are there for every head, so that a resume may add a feature that needs one, or drop the
            // last.
            String ofHead = NAME + "/labels/" + head;
            arrivals = arrivals.union(gathered(
                    requireNonNull(labels.get(head))
                            .labelEntries(env, ofHead, head, new FeaturePlan(format).needsLabel(head)),
                    ofHead));
        }
        Backlog<Block> backlog = new Backlog<>();
        if (records.isBounded()) {
            arrivals = arrivals.union(
                    env.fromSource(backlog, WatermarkStrategy.noWatermarks(), "backlog of the features", Block.TYPE)
                            .uid(NAME + "/backlog"));
        }
        SingleOutputStreamOperator<Block> events = arrivals.keyBy(new ByShard(), Types.INT)
                .transform("count each id once", Block.TYPE, new IdOperator(format, rules))
                .uid(NAME + "/ids");
        SingleOutputStreamOperator<Block> values = events.keyBy(new ByShard(), Types.INT)
                .connect(events.getSideOutput(IdOperator.TOTALS).broadcast())
                .transform(
                        "keep features",
                        Block.TYPE,
                        new RowOperator(format, tables.seed, !tables.published.isEmpty(), tables.directories))
                .uid(NAME + "/rows");
        // Chained to a lone keeper of rows, it would take on its maximum parallelism, and savepoints would not rescale.
        var unused = values.getSideOutput(RowOperator.ROWS)
                .transform("write features", Types.VOID, new TableOperator(tables))
                .uid(NAME + "/tables")
                .forceNonParallel()
                .disableChaining();
        OutputTag<SparseExample> forWorkers =
                new OutputTag<>("examples with features for workers", records.typeForWorkers());
        SingleOutputStreamOperator<SparseExample> examples = values.union(events.getSideOutput(IdOperator.EXAMPLES))
                .keyBy(new ByShard(), Types.INT)
                .transform(
                        "add features",
                        TypeInformation.of(SparseExample.class),
                        new ExampleOperator(format, records.exampleCodecs(), forWorkers, backlog))
                .uid(NAME + "/examples");
        return new FeatureStream(examples, examples.getSideOutput(forWorkers), shown.deadLetters());
    }

    private static DataStream<Block> gathered(DataStream<byte[]> entries, String name) {
        return entries.transform("gather events", Block.TYPE, new Gatherer())
                .uid(name + "/gather")
                .setParallelism(entries.getParallelism());
    }

    private record ByShard() implements KeySelector<Block, Integer> {
        @Override
        public Integer getKey(Block block) {
            return block.number();
        }
    }
}
