package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.RecordParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExampleLinkTest {
    private static final List<String> COLUMNS = List.of("label", "city", "shop", "user", "count", "price", "day");

    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource({"true, true", "false, true", "true, false", "false, false"})
    void examplesArriveWholeAndThoseOfASchemaUnread(boolean json, boolean settled, @TempDir Path folder)
            throws Exception {
        List<String> records = Stream.generate(() -> record(json)).limit(1200).toList();
        Files.write(folder.resolve("records"), records);
        RecordFormat given =
                json ? RecordFormat.jsonLines() : RecordFormat.csv().with("columns", String.join(",", COLUMNS));
        Format format = (settled
                        ? ExampleStream.withSchema(folder.toString(), given.with("cross", "city:shop"), warning -> {})
                        : given)
                .unwrap();

        TypeSerializer<SparseExample> sender = ExampleLink.typeFor(format).createSerializer(new SerializerConfigImpl());
        RecordParser parser = format.parser();
        DataOutputSerializer out = new DataOutputSerializer(64);
        List<SparseExample> sent = new ArrayList<>();
        for (String record : records) {
            byte[] text = record.getBytes(UTF_8);
            SparseExample example = SparseExample.of(parser.parse(text, 0, text.length))
                    .withId("é" + sent.size())
                    .withWeight(random.nextInt(3));
            sent.add(sent.size() % 100 == 99 ? example.asHeldOut() : example);
            sender.serialize(sent.get(sent.size() - 1), out);
        }

        TypeSerializer<SparseExample> receiver = sender.duplicate();
        DataInputDeserializer in = new DataInputDeserializer(out.getCopyOfBuffer());
        List<SparseExample> received = new ArrayList<>();
        while (in.available() > 0) {
            received.add(receiver.deserialize(in));
        }
        assertThat(received).isEqualTo(sent);
        assertThat(received.get(0).coded() != null).isEqualTo(settled);
    }

    private String record(boolean json) {
        List<String> cells = List.of(
                "" + random.nextInt(2),
                "c" + random.nextInt(5),
                "s" + random.nextInt(5),
                "user" + random.nextInt(1 << random.nextInt(30)),
                "" + random.nextInt(1 << random.nextInt(30)),
                random.nextInt(1000) + "." + random.nextInt(100),
                "2026-03-1" + random.nextInt(10));
        StringJoiner record = json ? new StringJoiner(",", "{", "}") : new StringJoiner(",");
        for (int column = 0; column < cells.size(); column++) {
            String cell = column > 0 && random.nextInt(5) == 0 ? "" : cells.get(column);
            if (!json) {
                record.add(cell);
            } else if (!cell.isEmpty()) {
                record.add("\"" + COLUMNS.get(column) + "\":\"" + cell + "\"");
            }
        }
        return record.toString();
    }
}
