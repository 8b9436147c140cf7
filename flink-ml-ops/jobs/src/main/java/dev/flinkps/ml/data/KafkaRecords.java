package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.topic.TopicKeys;
import dev.flinkps.ml.internal.topic.TopicPositions;
import dev.flinkps.ml.internal.topic.TopicValue;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads each Kafka record's value as one arrival. */
final class KafkaRecords implements KafkaRecordDeserializationSchema<Arrival> {
    private static final long serialVersionUID = 1L;
    private static final int MAX_KEY_BYTES = 1024;

    private final Intake intake;
    private final TopicKeys keys;
    private transient @Nullable RecordParser parser;
    private transient Intake.@Nullable Decoder decoder;

    KafkaRecords(Intake intake, TopicKeys keys) {
        this.keys = keys;
        this.intake = intake;
        // Settings that cannot work fail here, before the job is submitted.
        parser = intake.format().parser();
    }

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, org.apache.flink.util.Collector<Arrival> out) {
        read(record).ifPresent(out::collect);
    }

    Optional<Arrival> read(ConsumerRecord<byte[], byte[]> record) {
        parser = parser == null ? intake.format().parser() : parser;
        decoder = decoder == null ? intake.open() : decoder;
        TopicValue value = new TopicValue(record.value(), intake.format(), parser);
        return TopicPositions.isStandIn(record) || value.isComment()
                ? Optional.empty()
                : decoder.arrivalOf(new RawRecord(
                        value,
                        () -> record.topic() + "-" + record.partition() + "@" + record.offset(),
                        () -> Optional.ofNullable(record.key())
                                .filter(key -> key.length <= MAX_KEY_BYTES)
                                .map(keys::idOf),
                        record.timestamp()));
    }

    @Override
    public TypeInformation<Arrival> getProducedType() {
        return Arrival.TYPE;
    }
}
