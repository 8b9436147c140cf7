package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.internal.topic.TopicKeys;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the keys and values of a topic's records become. */
class TopicRecordsTest {
    private static final long TIME = 1_767_225_600_000L;
    private static final EventColumns NO_COLUMNS = new EventColumns(null, null);
    private static final String RECORD = "{\"label\":1,\"city\":\"Oslo\"}";
    private static final Intake EXAMPLES =
            new ExampleIntake(RecordFormat.jsonLines().unwrap(), StreamSettings.DEFAULT);

    private static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    private static byte[] registered(int schema, String text) {
        return ByteBuffer.allocate(5 + text.length())
                .put((byte) 0)
                .putInt(schema)
                .put(bytes(text))
                .array();
    }

    private static Intake labels(RecordFormat format, EventColumns columns) {
        return LabelIntake.of(format.unwrap(), columns, 1e12f, false);
    }

    private static Arrival read(Intake intake, byte[] key, byte[] value) {
        return new KafkaRecords(KafkaTopic.parse("kafka://localhost:1/t"), intake, null)
                .read(new ConsumerRecord<>(
                        "t",
                        0,
                        7,
                        TIME,
                        TimestampType.CREATE_TIME,
                        0,
                        0,
                        key,
                        value,
                        new RecordHeaders(),
                        Optional.empty()))
                .orElseThrow();
    }

    @Test
    void numbersAsKeysAreSpelledAsInAColumn() {
        for (int id = -5000; id < 20_000; id++) {
            assertThat(TopicKeys.BY_CONTENT.idOf(new LongSerializer().serialize("t", (long) id)))
                    .isEqualTo(TopicKeys.BY_CONTENT.idOf(new IntegerSerializer().serialize("t", id)))
                    .isEqualTo(String.valueOf(id));
        }
        long large = 1_541_815_603_606_036_481L;
        Arrival keyed = read(
                labels(RecordFormat.jsonLines(), NO_COLUMNS), new LongSerializer().serialize("t", large), bytes("{}"));
        Arrival named = read(
                labels(RecordFormat.jsonLines(), new EventColumns("id", null)), null, bytes("{\"id\":" + large + "}"));
        assertThat(keyed.label().id()).isEqualTo(named.label().id()).isEqualTo("1541815603606036481");
    }

    @ParameterizedTest
    @CsvSource({
        "'', 61626364, abcd",
        "'', 6bc3b86c, køl",
        "'', 123e4567e89b42d3a456426614174000, 123e4567-e89b-42d3-a456-426614174000",
        "'', 80ff01, 0x80ff01",
        "'', 00000000212269343222, i42",
        "Integer, 61626364, 1633837924",
        "Long, 3132333435363738, 3544952156018063160",
        "Long, 616263, abc",
        "String, 00000000000000c8, 200"
    })
    void aKeyHasOneSpelling(String deserializer, String hex, String id) {
        KafkaTopic topic = KafkaTopic.parse("kafka://127.0.0.1:1/t")
                .with(
                        deserializer.isEmpty()
                                ? Map.of()
                                : Map.of(
                                        "key.deserializer",
                                        "org.apache.kafka.common.serialization." + deserializer + "Deserializer"));
        assertThat(TopicKeys.of(topic).idOf(HexFormat.of().parseHex(hex))).isEqualTo(id);
    }

    @ParameterizedTest
    @ValueSource(strings = {"000000000000002a", "123e4567e89b42d3a456426614174000", "610162"})
    void keysAsTextFindTheIdsThatWaitInAnOlderSavepoint(String hex) {
        byte[] key = HexFormat.of().parseHex(hex);
        assertThat(TopicKeys.TEXTS.idOf(key)).isEqualTo(new String(key, UTF_8));
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", " \n", "null"})
    void aRecordWithoutAValueIsAClickOrADeadLetter(String value) {
        RecordFormat csv = RecordFormat.csv().with("columns", "id,time");
        for (RecordFormat format : List.of(RecordFormat.jsonLines(), csv)) {
            for (EventColumns columns : List.of(NO_COLUMNS, new EventColumns("id", "time"))) {
                assertThat(read(labels(format, columns), bytes("a"), bytes(value)))
                        .extracting(
                                click -> click.label().id(),
                                click -> click.label().value(),
                                Arrival::time)
                        .containsExactly("a", 1f, TIME);
            }
        }
        for (RecordFormat format : List.of(
                csv.with("columns", "id,click"), RecordFormat.jsonLines().with("label", "bought"))) {
            assertThat(read(labels(format, NO_COLUMNS), bytes("a"), bytes(value))
                            .deadLetter()
                            .reason())
                    .contains("no label");
        }
        assertThat(read(labels(csv, NO_COLUMNS), null, bytes(value))
                        .deadLetter()
                        .reason())
                .contains("neither a key");
        for (Intake intake :
                List.of(EXAMPLES, ImpressionIntake.of(RecordFormat.jsonLines().unwrap(), NO_COLUMNS, 1e12f))) {
            assertThat(read(intake, bytes("a"), bytes(value)).deadLetter().reason())
                    .contains("no value");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10, 32, 33, 35, 123, 100_001, Integer.MAX_VALUE})
    void jsonIsReadBehindAnySchemaId(int schema) {
        assertThat(read(EXAMPLES, null, registered(schema, RECORD)).example())
                .isNotNull()
                .usingRecursiveComparison()
                .isEqualTo(read(EXAMPLES, null, bytes(RECORD)).example());
        assertThat(read(EXAMPLES, null, registered(schema, "#\bOslo"))
                        .deadLetter()
                        .reason())
                .contains("Avro");
    }
}
