package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.settings.OutputSettings.DEAD_LETTERS;
import static dev.flinkps.ml.settings.OutputSettings.PREDICTIONS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.function.SerializableFunction;

/** Writes a stream's predictions and dead letters exactly once. */
public final class StreamOutputs {
    private static final List<Setting<String>> BOTH = List.of(PREDICTIONS, DEAD_LETTERS);

    private StreamOutputs() {}

    public static boolean areIn(Spec spec) {
        return !spec.only(BOTH).isEmpty();
    }

    static void check(Spec spec, boolean stream, Duration checkpointInterval) throws IOException, InterruptedException {
        for (Setting<String> output : BOTH.stream().filter(spec::has).toList()) {
            String location = spec.get(output);
            Require.that(
                    stream,
                    output + " is for a stream: a Kafka topic, a folder with `watch`, or a join with `labels`.");
            Feeds.in(spec).forEach(feed -> Places.requireOutside(output, location, LABELS, feed));
            Places.requireOutside(output, location, DATA, spec);
            if (KafkaTopic.isNamedBy(location)) {
                Duration longest =
                        Places.topic(spec, location).transactionTimeout().dividedBy(2);
                Require.that(
                        checkpointInterval.compareTo(longest) <= 0,
                        "With a topic as " + output + ", `checkpoint-interval` may be at most " + longest.toSeconds()
                                + "s, or Kafka would drop its transactions. Raise transaction.timeout.ms to allow more.");
                Places.topic(spec, location).createIfMissing();
            } else {
                Places.requireWritable(output.toString(), location);
                JsonLines.requireSinkable(output.toString(), location);
            }
        }
    }

    static void add(
            Spec spec,
            DataStream<ScoredBatch> scores,
            ExampleStream input,
            String runId,
            SerializableFunction<String, String> wording) {
        if (spec.has(PREDICTIONS)) {
            write(JsonLines.ofScores(scores, new ModelShape(spec)), PREDICTIONS, spec, runId);
        }
        if (spec.has(DEAD_LETTERS)) {
            write(JsonLines.ofDeadLetters(input.deadLetters(), wording), DEAD_LETTERS, spec, runId);
        }
    }

    private static void write(
            DataStream<Tuple2<String, String>> lines, Setting<String> output, Spec spec, String runId) {
        String location = spec.get(output);
        Sink<Tuple2<String, String>> sink = KafkaTopic.isNamedBy(location)
                ? Places.topic(spec, location)
                        .sink(
                                "flink-ps-" + output.name() + "-" + runId,
                                line -> line.f0.getBytes(UTF_8),
                                line -> line.f1.getBytes(UTF_8))
                : JsonLines.folderSink(location);
        lines.sinkTo(sink).name(output.name()).uid(output.name() + "/sink");
    }
}
