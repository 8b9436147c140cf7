package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ScheduleSettings.NEGATIVE_RATE;
import static dev.flinkps.ml.spec.ColumnSettings.COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.spec.Spec;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The records of a user's own stream.
 *
 * @param file where they are collected: all of a bounded stream, or the sample of an unbounded one
 */
public record OwnRecords(DataStream<String> records, Spec spec, String file) implements StreamInput {
    /** Runs a job that fills the file. */
    public void collect() throws IOException {
        Path path = Locations.flinkPath(file);
        boolean json = spec.get(FORMAT).endsWith("json");
        try (Writer out = new BufferedWriter(
                new OutputStreamWriter(path.getFileSystem().create(path, FileSystem.WriteMode.NO_OVERWRITE), UTF_8))) {
            SideJob.read(records, all -> all, record -> {
                try {
                    // JSON may be spread over lines, and a file has one record on each.
                    out.write(json ? record.replace('\n', ' ').replace('\r', ' ') : record);
                    out.write(!json && record.endsWith("\n") ? "" : "\n");
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }

    public void deleteFile() throws IOException {
        Path path = Locations.flinkPath(file);
        path.getFileSystem().delete(path, false);
    }

    @Override
    public RecordFormat withSchema(RecordFormat given, Consumer<String> warnings) throws IOException {
        return ExampleStream.withSchema(file, given, warnings);
    }

    @Override
    public List<SparseExample> firstExamples(RecordFormat format) throws IOException {
        return ExampleStream.firstExamples(file, ArrivingRecords.labelOptional(format));
    }

    @Override
    public Opened open(StreamExecutionEnvironment env, RecordFormat format, Spec settled, FeatureStream.Tables tables) {
        Require.that(
                !format.spec().get(FORMAT).equals("csv") || format.spec().has(COLUMNS),
                "An unbounded stream of CSV needs `columns`, since a header would reach only one subtask.");
        return new Opened(
                ExampleStream.fromRecords(
                        "input",
                        records,
                        ArrivingRecords.labelOptional(format),
                        ArrivingRecords.bounds(settled).keepingNegatives(settled.get(NEGATIVE_RATE))),
                Map.of());
    }
}
