package dev.flinkps.flink.internal;

import static java.util.Objects.requireNonNull;

import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import java.io.IOException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Writes one server's chunks to a destination, and passes its part on once they are durable there. */
final class ChunkSink extends AbstractStreamOperator<Addressed<byte[]>>
        implements OneInputStreamOperator<Addressed<byte[]>, Addressed<byte[]>> {
    private static final long serialVersionUID = 1L;

    private final Destination destination;
    private transient Destination.@Nullable Chunks connection;

    ChunkSink(Destination destination) {
        this.destination = destination;
    }

    @Override
    public void open() {
        connection = destination.chunks();
    }

    @Override
    public void processElement(StreamRecord<Addressed<byte[]>> record) throws IOException {
        byte[] bytes = record.getValue().message();
        if (record.getValue().target() < 0) {
            output.collect(record);
        } else if (Chunk.isChunk(bytes)) {
            requireNonNull(connection).write(new Chunk(bytes));
        } else {
            Commit part = Commit.decode(bytes);
            output.collect(record.replace(new Addressed<>(
                    record.getValue().target(),
                    part.withContent(
                                    part.parent(),
                                    part.chunks(),
                                    part.bytes(),
                                    requireNonNull(connection).flush())
                            .encode())));
        }
    }

    @Override
    public void close() throws Exception {
        if (connection != null) {
            connection.close();
        }
        super.close();
    }
}
