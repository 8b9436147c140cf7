package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.topic.TopicGroup;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.jspecify.annotations.Nullable;

/** Ends the job, with a reason, when the records that it would read next are gone. A restart would not bring them back. It also tells its group of each checkpoint. */
@SuppressWarnings("try") // Flink declares close.
final class TopicReader extends ForwardingReader<KafkaPartitionSplit> {
    private final @Nullable TopicGroup group;
    private @Nullable Arrival first;

    TopicReader(
            SourceReader<Arrival, KafkaPartitionSplit> kafka,
            boolean signalsEnd,
            @Nullable TopicGroup group,
            @Nullable Arrival first) {
        super(kafka, signalsEnd);
        this.group = group;
        this.first = first;
    }

    @Override
    public void addSplits(List<KafkaPartitionSplit> splits) {
        super.addSplits(splits);
        if (group != null) {
            group.add(splits);
        }
    }

    @Override
    public List<KafkaPartitionSplit> snapshotState(long checkpoint) {
        List<KafkaPartitionSplit> splits = super.snapshotState(checkpoint);
        if (group != null) {
            group.remember(checkpoint, splits);
        }
        return splits;
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        if (group != null) {
            group.commit(checkpoint);
        }
    }

    @Override
    public void close() throws Exception {
        try (group) {
            super.close();
        }
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Arrival> output) throws Exception {
        if (first != null) {
            output.collect(first);
            first = null;
        }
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
