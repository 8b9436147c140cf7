package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AvroFilesTest {
    private static final int ROWS = 300;
    private static final Schema SCHEMA = new Schema.Parser().parse("""
        {"type": "record", "name": "Visit", "fields": [
          {"name": "label", "type": "boolean"},
          {"name": "user", "type": ["null", "string"]},
          {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
          {"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}},
          {"name": "slot", "type": {"type": "enum", "name": "Slot", "symbols": ["top", "side"]}},
          {"name": "tags", "type": {"type": "array", "items": "string"}},
          {"name": "share", "type": "float"},
          {"name": "page", "type": {"type": "map", "values": "bytes"}}]}""");

    @TempDir
    Path folder;

    private static Instant timeOf(int n) {
        return Instant.parse("2026-03-01T00:00:00Z").plusSeconds(n * 5000L);
    }

    private Path avro(String codec) throws IOException {
        Path file = folder.resolve("part-0");
        try (DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<GenericRecord>())
                .setCodec(CodecFactory.fromString(codec))
                .setSyncInterval(500)
                .create(SCHEMA, file.toFile())) {
            for (int n = 0; n < ROWS; n++) {
                GenericRecord row = new GenericData.Record(SCHEMA);
                row.put("label", n % 3 == 0);
                row.put("user", n % 7 == 0 ? null : "\u00fc" + n % 11);
                row.put(
                        "price",
                        ByteBuffer.wrap(BigInteger.valueOf(n * 100L + 25).toByteArray()));
                row.put("at", timeOf(n).toEpochMilli() * 1000);
                row.put(
                        "slot",
                        new GenericData.EnumSymbol(SCHEMA.getField("slot").schema(), n % 2 == 0 ? "top" : "side"));
                row.put("tags", List.of("a", "b" + n % 5));
                row.put("share", Float.parseFloat("0." + n));
                row.put("page", Map.of("k" + n % 2, ByteBuffer.wrap("v".getBytes(UTF_8))));
                writer.append(row);
            }
        }
        return file;
    }

    /** It goes on from its position after every 70 examples. */
    private static List<SparseExample> read(Path file) throws IOException {
        RecordFormat format = RecordFormat.jsonLines()
                .with("format", ExampleFiles.formatAt(file.toString()).orElseThrow());
        ExampleFiles files = ExampleFiles.at(file.toString(), format).withSchema(warning -> {});
        List<SparseExample> all = new ArrayList<>();
        for (byte[] position = files.share(0, 1, 0).get(0); ; ) {
            try (Dataset.Reader<SparseExample> reader = files.open(position, (name, sum, count) -> {})) {
                for (int i = 0; i < 70; i++) {
                    SparseExample example = reader.next();
                    if (example == null) {
                        return all;
                    }
                    all.add(example);
                }
                position = reader.position();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy", "bzip2", "xz", "zstandard"})
    void aFileGivesTheExamplesOfTheSameRowsInJson(String codec) throws IOException {
        Path json = Files.write(
                folder.resolve("rows.jsonl"),
                IntStream.range(0, ROWS)
                        .mapToObj(n -> """
        {"label": %b, "user": %s, "price": %d.25, "at": "%s", "slot": "%s", "tags": ["a", "b%d"], "share": 0.%d, "page": {"k%d": "v"}}""".formatted(
                                        n % 3 == 0,
                                        n % 7 == 0 ? null : "\"\u00fc" + n % 11 + "\"",
                                        n,
                                        timeOf(n),
                                        n % 2 == 0 ? "top" : "side",
                                        n % 5,
                                        n,
                                        n % 2))
                        .toList());
        assertThat(read(avro(codec))).hasSize(ROWS).isEqualTo(read(json));
    }

    @Test
    void aFileThatWasCutShortIsRefused() throws IOException {
        Path file = avro("null");
        byte[] whole = Files.readAllBytes(file);
        for (int length : new int[] {10, whole.length / 2, whole.length - 1}) {
            Files.write(file, Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> read(file))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageMatching(".*part-0 is a (truncated|damaged) Avro file.*");
        }
    }
}
