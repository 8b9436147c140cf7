package dev.flinkps.ml.internal.features;

import dev.flinkps.ml.internal.queue.Entry;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Gathers entries into a {@link Block} for each shard, since Flink's cost is mostly for each record that it sends. */
final class Outbox {
    private static final int BLOCK_BYTES = 8 << 10;

    private final DataOutputSerializer entry = new DataOutputSerializer(1024);
    private final DataOutputSerializer[] blocks = new DataOutputSerializer[Block.SHARDS];
    private final Consumer<Block> receiver;

    Outbox(Consumer<Block> receiver) {
        this.receiver = receiver;
        Arrays.setAll(blocks, shard -> new DataOutputSerializer(256));
    }

    /** Starts an entry with the key of the one that it stems from. Its value is to follow, and then {@link #send}. */
    DataOutputSerializer begin(long due, Entry origin, int kind) throws IOException {
        return Entry.begin(entry, due, origin.number(0), origin.number(1), origin.number(2), kind);
    }

    void send(int shard) throws IOException {
        send(shard, Entry.of(entry));
    }

    void send(int shard, Entry whole) throws IOException {
        whole.writeTo(blocks[shard]);
        if (blocks[shard].length() >= BLOCK_BYTES) {
            flush(shard);
        }
    }

    private void flush(int shard) {
        if (blocks[shard].length() > 0) {
            receiver.accept(new Block(shard, blocks[shard].getCopyOfBuffer()));
            blocks[shard].clear();
        }
    }

    void flush() {
        for (int shard = 0; shard < blocks.length; shard++) {
            flush(shard);
        }
    }
}
