package dev.flinkps.statefun.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Mends the Kafka records on which the runtime's ingress would fail for ever: those without a key or a value, and those
 * too large to pass on. The functions then answer them with an error.
 */
public final class RecordGuard implements ConsumerInterceptor<byte[], byte[]> {
    private static final int MAX_KEY_BYTES = 1024;
    /** One more than the functions accept. */
    private static final int MAX_VALUE_BYTES = (1 << 20) + 1;

    /** Kafka creates it by reflection. */
    public RecordGuard() {}

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> mended = new HashMap<>();
        for (TopicPartition partition : records.partitions()) {
            mended.put(
                    partition,
                    records.records(partition).stream().map(RecordGuard::mend).collect(Collectors.toList()));
        }
        return new ConsumerRecords<>(mended);
    }

    private static ConsumerRecord<byte[], byte[]> mend(ConsumerRecord<byte[], byte[]> record) {
        boolean keyFits = record.key() != null && record.key().length > 0 && record.key().length <= MAX_KEY_BYTES;
        if (keyFits && record.value() != null && record.value().length <= MAX_VALUE_BYTES) {
            return record;
        }
        byte[] value = record.value() == null
                ? new byte[0]
                : Arrays.copyOf(record.value(), Math.min(record.value().length, MAX_VALUE_BYTES));
        byte[] origin = (record.topic() + "-" + record.partition() + "@" + record.offset()).getBytes(UTF_8);
        return new ConsumerRecord<>(
                record.topic(), record.partition(), record.offset(), keyFits ? record.key() : origin, value);
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
