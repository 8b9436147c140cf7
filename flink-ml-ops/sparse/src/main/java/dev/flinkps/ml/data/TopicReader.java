package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import java.util.Optional;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;

/** Ends the job, with a reason, when the records that it would read next are gone. A restart would not bring them back. */
@SuppressWarnings("try") // Flink declares close.
final class TopicReader extends ForwardingReader<KafkaPartitionSplit> {
    TopicReader(SourceReader<Arrival, KafkaPartitionSplit> kafka, boolean signalsEnd) {
        super(kafka, signalsEnd);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Arrival> output) throws Exception {
        try {
            return super.pollNext(output);
        } catch (RuntimeException e) {
            Optional<OffsetOutOfRangeException> gone = ExceptionUtils.findThrowable(e, OffsetOutOfRangeException.class);
            if (gone.isEmpty()) {
                throw e;
            }
            throw new SuppressRestartsException(new BadInputException(
                    "Kafka no longer has the next records to learn, at the offsets "
                            + gone.get().offsetOutOfRangePartitions()
                            + ". To go on without them, give the topic `auto.offset.reset=earliest`.",
                    e));
        }
    }
}
