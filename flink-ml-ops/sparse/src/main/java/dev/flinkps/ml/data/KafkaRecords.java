package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads each Kafka record's value as one example. */
final class KafkaRecords implements KafkaRecordDeserializationSchema<Arrival> {
    private static final long serialVersionUID = 1L;
    private static final int MAX_KEY_BYTES = 1024;

    private final RecordFormat format;
    private final float largest;
    private transient @Nullable RecordParser parser;

    KafkaRecords(RecordFormat format, float largest) {
        this.format = format;
        this.largest = largest;
        // Settings that cannot work fail here, before the job is submitted.
        parser = format.parser();
    }

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, org.apache.flink.util.Collector<Arrival> out) {
        RecordParser reader = parser == null ? format.parser() : parser;
        parser = reader;
        byte[] text = record.value() == null ? new byte[0] : record.value();
        int end = withoutLineEnd(text);
        if (reader.isEmpty(text, 0, end)) {
            return;
        }
        String origin = record.topic() + "-" + record.partition() + "@" + record.offset();
        String id =
                record.key() == null || record.key().length > MAX_KEY_BYTES ? origin : new String(record.key(), UTF_8);
        Arrival.Parse parse = () -> {
            if (end > Cells.MAX_RECORD_BYTES) {
                throw new BadLine("the record is longer than the limit of 16 MiB");
            }
            return reader.parse(text, 0, end);
        };
        Arrival.of(parse, largest, id, origin, () -> DeadLetter.excerptOf(text, 0, end))
                .ifPresent(out::collect);
    }

    static int withoutLineEnd(byte[] text) {
        int end = text.length;
        while (end > 0 && (text[end - 1] == '\n' || text[end - 1] == '\r')) {
            end--;
        }
        return end;
    }

    @Override
    public TypeInformation<Arrival> getProducedType() {
        return Arrival.TYPE;
    }
}
