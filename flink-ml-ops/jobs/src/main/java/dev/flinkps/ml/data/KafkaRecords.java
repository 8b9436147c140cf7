package dev.flinkps.ml.data;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.internal.topic.TopicDecoder;
import dev.flinkps.ml.internal.topic.TopicPositions;
import dev.flinkps.ml.internal.topic.TopicValue;
import java.util.Optional;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads each Kafka record's value as one arrival. */
final class KafkaRecords implements KafkaRecordDeserializationSchema<Arrival> {
    private static final long serialVersionUID = 1L;

    private final KafkaTopic topic;
    private final Intake intake;
    private final @Nullable Seam seam;
    private transient @Nullable TopicDecoder records;
    private transient Intake.@Nullable Decoder decoder;

    /** The seam says which records a backfill has had. Outside a job, it waits only a while for a schema registry. */
    KafkaRecords(KafkaTopic topic, Intake intake, @Nullable Seam seam) {
        this.topic = topic;
        this.intake = intake;
        this.seam = seam;
        // Settings that cannot work fail here, before the job is submitted.
        records = new TopicDecoder(topic, intake.format(), TopicDecoder.PATIENCE);
    }

    @Override
    public void open(DeserializationSchema.InitializationContext context) {
        TopicDecoder patient = new TopicDecoder(topic, intake.format(), null);
        records = patient;
        context.getMetricGroup().addGroup("ps").gauge("registryWaitSeconds", patient::secondsWaited);
    }

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, org.apache.flink.util.Collector<Arrival> out) {
        Optional<Arrival> arrival;
        try {
            arrival = seam != null && seam.skips(record.partition(), record.offset()) ? Optional.empty() : read(record);
        } catch (BadInputException e) {
            // The registry would refuse again, and the record is not to blame.
            throw new SuppressRestartsException(e);
        }
        arrival.ifPresent(out::collect);
    }

    Optional<Arrival> read(ConsumerRecord<byte[], byte[]> record) {
        decoder = decoder == null ? intake.open() : decoder;
        TopicDecoder parts = requireNonNull(records);
        TopicValue value = parts.valueOf(record.value());
        return TopicPositions.isStandIn(record) || value.isPassedOver()
                ? Optional.empty()
                : decoder.arrivalOf(new RawRecord(
                        value,
                        () -> record.topic() + "-" + record.partition() + "@" + record.offset(),
                        () -> parts.idOf(record.key()),
                        record.timestamp()));
    }

    @Override
    public TypeInformation<Arrival> getProducedType() {
        return Arrival.TYPE;
    }
}
