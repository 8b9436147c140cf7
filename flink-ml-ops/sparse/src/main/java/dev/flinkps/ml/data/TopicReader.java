package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;

/** Ends the job, with a reason, when the records that it would read next are gone. A restart would not bring them back. */
@SuppressWarnings("try") // Flink declares close.
record TopicReader(SourceReader<Arrival, KafkaPartitionSplit> kafka)
        implements SourceReader<Arrival, KafkaPartitionSplit> {
    @Override
    public InputStatus pollNext(ReaderOutput<Arrival> output) throws Exception {
        try {
            return kafka.pollNext(output);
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

    @Override
    public void start() {
        kafka.start();
    }

    @Override
    public List<KafkaPartitionSplit> snapshotState(long checkpoint) {
        return kafka.snapshotState(checkpoint);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return kafka.isAvailable();
    }

    @Override
    public void addSplits(List<KafkaPartitionSplit> splits) {
        kafka.addSplits(splits);
    }

    @Override
    public void notifyNoMoreSplits() {
        kafka.notifyNoMoreSplits();
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        kafka.notifyCheckpointComplete(checkpoint);
    }

    @Override
    public void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
        kafka.pauseOrResumeSplits(toPause, toResume);
    }

    @Override
    public void close() throws Exception {
        kafka.close();
    }
}
