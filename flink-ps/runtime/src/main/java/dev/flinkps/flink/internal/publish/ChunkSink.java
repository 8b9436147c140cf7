package dev.flinkps.flink.internal.publish;

import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import java.io.IOException;
import java.util.HashMap;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/** Writes servers' chunks to a destination, and passes each one's part on once they are durable there. */
public final class ChunkSink extends AbstractStreamOperator<Addressed<byte[]>>
        implements OneInputStreamOperator<Addressed<byte[]>, Addressed<byte[]>> {
    private static final long serialVersionUID = 1L;

    private final Destination destination;
    /** There is one, unless a scheduler has given this operator fewer subtasks than there are servers. */
    private final HashMap<Integer, Destination.Chunks> byServer = new HashMap<>();

    public ChunkSink(Destination destination) {
        this.destination = destination;
    }

    @Override
    public void processElement(StreamRecord<Addressed<byte[]>> record) throws IOException {
        Destination.Chunks connection =
                byServer.computeIfAbsent(VersionRouter.serverOf(record.getValue()), server -> destination.chunks());
        byte[] bytes = record.getValue().message();
        if (record.getValue().target() < 0) {
            output.collect(record);
        } else if (Chunk.isChunk(bytes)) {
            connection.write(new Chunk(bytes));
        } else {
            Commit part = Commit.decode(bytes);
            output.collect(record.replace(new Addressed<>(
                    record.getValue().target(),
                    part.withContent(part.parent(), part.chunks(), part.bytes(), connection.flush())
                            .encode())));
        }
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(byServer.values());
        super.close();
    }
}
