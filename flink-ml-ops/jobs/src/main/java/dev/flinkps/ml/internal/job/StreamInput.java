package dev.flinkps.ml.internal.job;

import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.labels.JoinedStream;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Input that is read once, as it arrives. */
public interface StreamInput {
    /** The examples, and the counts of each join, by the name of its head. That of a single one may be empty. */
    record Opened(ExampleStream stream, Map<String, JoinedStream> joins) {}

    /** The format with a schema, from the records that are there now. */
    RecordFormat withSchema(RecordFormat given, Consumer<String> warnings) throws IOException;

    List<SparseExample> firstExamples(RecordFormat format) throws IOException;

    Opened open(StreamExecutionEnvironment env, RecordFormat format, Spec settled, FeatureStream.Tables tables)
            throws IOException;
}
