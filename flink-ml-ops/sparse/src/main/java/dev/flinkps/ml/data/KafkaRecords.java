package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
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
    private transient @Nullable RecordParser parser;
    private transient Intake.@Nullable Decoder decoder;

    KafkaRecords(Intake intake) {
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
        byte[] text = record.value() == null ? new byte[0] : record.value();
        int end = withoutLineEnd(text);
        return parser.isEmpty(text, 0, end) ? Optional.empty() : decoder.arrivalOf(new InTopic(record, end, parser));
    }

    private record InTopic(ConsumerRecord<byte[], byte[]> record, int end, RecordParser parser) implements RawRecord {
        private byte[] text() throws BadLine {
            if (end > Cells.MAX_RECORD_BYTES) {
                throw new BadLine("the record is longer than the limit of 16 MiB");
            }
            return record.value();
        }

        @Override
        public @Nullable SparseExample parse() throws BadLine {
            return parser.parse(text(), 0, end);
        }

        @Override
        public @Nullable TableRow cells() throws BadLine {
            return parser.cells(text(), 0, end);
        }

        @Override
        public String origin() {
            return record.topic() + "-" + record.partition() + "@" + record.offset();
        }

        @Override
        public String excerpt() {
            return DeadLetter.excerptOf(record.value(), 0, end);
        }

        @Override
        public Optional<String> key() {
            return Optional.ofNullable(record.key())
                    .filter(key -> key.length <= MAX_KEY_BYTES)
                    .map(key -> new String(key, UTF_8));
        }

        @Override
        public long timestamp() {
            return record.timestamp();
        }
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
