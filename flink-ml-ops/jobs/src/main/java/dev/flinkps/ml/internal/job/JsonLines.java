package dev.flinkps.ml.internal.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.ScoredBatch;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.serialization.Encoder;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;
import org.apache.flink.util.Collector;
import org.apache.flink.util.function.SerializableFunction;

/** A stream's outputs, each as a key and a line of JSON. */
final class JsonLines {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final TypeInformation<Tuple2<String, String>> TYPE = Types.TUPLE(Types.STRING, Types.STRING);

    private JsonLines() {}

    static DataStream<Tuple2<String, String>> ofScores(DataStream<ScoredBatch> scores, ModelShape shape) {
        List<HeadFields> heads = shape.heads().size() < 2
                ? List.of(new HeadFields("", shape.kind(), shape.classesOf(0)))
                : IntStream.range(0, shape.heads().size())
                        .filter(at -> !shape.heads().get(at).isDropped())
                        .mapToObj(at -> new HeadFields(
                                shape.heads().get(at).name(),
                                shape.kindOf(shape.heads().get(at)),
                                shape.classesOf(at)))
                        .toList();
        return scores.flatMap(new ScoreLines(heads), TYPE)
                .name("predictions as JSON")
                .uid("predictions/json");
    }

    /** The name is empty for a model's only head, whose fields are the line's own. */
    private record HeadFields(String name, ModelKind kind, List<String> classes) implements Serializable {
        void put(ObjectNode line, ScoredBatch all, int i) {
            ObjectNode json =
                    name.isEmpty() ? line : line.withObjectProperty("heads").putObject(name);
            ScoredBatch batch = name.isEmpty() ? all : all.head(name);
            if (!kind.hasClasses() || kind.predictsClicks()) {
                json.put(kind.hasClasses() ? "probability" : "value", batch.prediction(i));
            } else {
                putClass(json, "class", batch.prediction(i), classes);
            }
            if (!Float.isNaN(batch.label(i)) && !kind.hasClasses()) {
                json.put("label", batch.label(i));
            } else if (!Float.isNaN(batch.label(i))) {
                putClass(json, "label", batch.label(i), classes);
            }
        }
    }

    private record ScoreLines(List<HeadFields> heads) implements FlatMapFunction<ScoredBatch, Tuple2<String, String>> {
        @Override
        public void flatMap(ScoredBatch batch, Collector<Tuple2<String, String>> out) throws IOException {
            for (int i = 0; i < batch.size(); i++) {
                ObjectNode json = JSON.createObjectNode().put("id", batch.id(i));
                for (HeadFields head : heads) {
                    head.put(json, batch, i);
                }
                out.collect(Tuple2.of(batch.id(i), JSON.writeValueAsString(json)));
            }
        }
    }

    private static void putClass(ObjectNode json, String field, float number, List<String> classes) {
        if (classes.isEmpty()) {
            json.put(field, (int) number);
        } else {
            json.put(field, classes.get((int) number));
        }
    }

    static DataStream<Tuple2<String, String>> ofDeadLetters(
            DataStream<DeadLetter> letters, SerializableFunction<String, String> wording) {
        return letters.map(new LetterLine(wording), TYPE)
                .name("dead letters as JSON")
                .uid("dead-letters/json");
    }

    private record LetterLine(SerializableFunction<String, String> wording)
            implements MapFunction<DeadLetter, Tuple2<String, String>> {
        @Override
        public Tuple2<String, String> map(DeadLetter letter) throws IOException {
            DeadLetter worded = new DeadLetter(letter.origin(), wording.apply(letter.reason()), letter.record());
            return Tuple2.of(letter.origin(), JSON.writeValueAsString(worded));
        }
    }

    static void requireSinkable(String option, String location) throws IOException {
        try {
            var unused = Locations.flinkPath(location).getFileSystem().createRecoverableWriter();
        } catch (UnsupportedOperationException e) {
            throw new BadInputException(
                    option + " cannot be written exactly once to the file system of " + location
                            + ". For S3, use the plugin flink-s3-fs-hadoop, with s3a://.",
                    e);
        }
    }

    /** A file gets its visible name when a checkpoint has completed. */
    static Sink<Tuple2<String, String>> folderSink(String location) {
        Encoder<Tuple2<String, String>> encoder = (line, out) -> out.write((line.f1 + "\n").getBytes(UTF_8));
        return FileSink.forRowFormat(Locations.flinkPath(location), encoder)
                .withRollingPolicy(OnCheckpointRollingPolicy.build())
                .withOutputFileConfig(new OutputFileConfig("part", ".jsonl"))
                .build();
    }
}
