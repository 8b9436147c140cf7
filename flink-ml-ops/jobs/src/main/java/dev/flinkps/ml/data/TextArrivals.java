package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.topic.TopicValue;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Reads each string of a stream as a topic's value would be read. Its origin is its subtask and its number since that started. */
final class TextArrivals extends RichFlatMapFunction<String, Arrival> {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final Intake intake;
    private transient Intake.@Nullable Decoder decoder;
    private transient @Nullable RecordParser parser;
    private transient long count;

    TextArrivals(String name, Intake intake) {
        this.name = name;
        this.intake = intake;
    }

    @Override
    public void open(OpenContext context) {
        decoder = intake.open();
        parser = intake.format().parser();
    }

    @Override
    public void flatMap(String text, Collector<Arrival> out) {
        TopicValue value = new TopicValue(text.getBytes(UTF_8), intake.format(), requireNonNull(parser));
        String origin = name + "-" + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() + "@" + count++;
        if (!value.isPassedOver()) {
            requireNonNull(decoder).arrivalOf(new RawRecord(value, origin)).ifPresent(out::collect);
        }
    }
}
