package dev.flinkps.ml.labels;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.queue.Entry;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * An impression as an {@link Entry} that is due when its window ends. It keeps this form from its arrival until it leaves the {@link
 * GapFilter}, and is only copied in between.
 *
 * <pre>long seenUntil, float label, long time, the rest as {@link ExamplePacking} has it</pre>
 */
final class PackedImpression {
    /** It follows the entry of its label. */
    static final int KIND = 2;

    private final DataOutputSerializer out = new DataOutputSerializer(1024);
    private final ExamplePacking packing = new ExamplePacking();

    /** The result is valid until the next call. */
    Entry pack(Closed impression, JoinRules rules) throws IOException {
        SparseExample example = impression.example();
        Entry.begin(out, rules.endOfWindow(impression.time()), example.id(), KIND);
        out.writeLong(impression.seenUntil());
        out.writeFloat(example.label());
        out.writeLong(impression.time());
        ByteBuffer rest = packing.pack(example);
        out.write(rest.array(), rest.arrayOffset(), rest.position());
        return Entry.of(out);
    }

    /** Adds a copy to a block, with what has become of it. */
    static void close(Entry impression, float label, long seenUntil, DataOutputSerializer block) throws IOException {
        int valueAt = block.length() + impression.valueAt() - impression.start;
        impression.writeTo(block);
        ByteBuffer.wrap(block.getSharedBuffer()).putLong(valueAt, seenUntil).putFloat(valueAt + Long.BYTES, label);
    }

    static Closed unpack(Entry entry) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(entry.bytes).position(entry.valueAt());
        long seenUntil = bytes.getLong();
        float label = bytes.getFloat();
        long time = bytes.getLong();
        return new Closed(ExamplePacking.unpack(bytes, label, entry.id()), time, seenUntil);
    }
}
