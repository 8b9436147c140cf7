package dev.flinkps.ml.internal.topic;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Moves a checkpoint's offsets past commit markers and aborted records.
 *
 * <p>The connector stores the offset after the last record that it was given. Kafka's consumer passes over markers and aborted records
 * in silence, so once retention has deleted them, they would look like lost records. A stand-in for the last of them travels in order
 * with the real records, and so an offset never gets ahead of what was read.
 */
public final class TopicPositions {
    private TopicPositions() {}

    /** It comes after the user's interceptors, which therefore see no stand-ins. */
    public static void addTo(Properties client) {
        client.merge(
                "interceptor.classes",
                Interceptor.class.getName(),
                (theirs, ours) -> theirs.toString().isBlank() ? ours : theirs + "," + ours);
    }

    public static boolean isStandIn(ConsumerRecord<byte[], byte[]> record) {
        return record instanceof StandIn;
    }

    private static final class StandIn extends ConsumerRecord<byte[], byte[]> {
        StandIn(TopicPartition partition, long offset) {
            super(partition.topic(), partition.partition(), offset, new byte[0], new byte[0]);
        }
    }

    /** Kafka's consumer creates it by its name. */
    public static final class Interceptor implements ConsumerInterceptor<byte[], byte[]> {
        public Interceptor() {}

        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> fetched) {
            Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> all = new LinkedHashMap<>();
            fetched.partitions().forEach(partition -> all.put(partition, fetched.records(partition)));
            fetched.nextOffsets().forEach((partition, next) -> {
                List<ConsumerRecord<byte[], byte[]>> records = fetched.records(partition);
                long last =
                        records.isEmpty() ? -1 : records.get(records.size() - 1).offset();
                if (last < next.offset() - 1) {
                    List<ConsumerRecord<byte[], byte[]>> longer = new ArrayList<>(records);
                    longer.add(new StandIn(partition, next.offset() - 1));
                    all.put(partition, longer);
                }
            });
            return new ConsumerRecords<>(all, fetched.nextOffsets());
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }
}
