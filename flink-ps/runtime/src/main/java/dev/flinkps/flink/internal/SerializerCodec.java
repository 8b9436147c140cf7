package dev.flinkps.flink.internal;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Stores a stream's pending examples with Flink's serializer, behind a snapshot that lets their type evolve. */
public record SerializerCodec<I>(TypeSerializer<I> serializer, String storedIn) implements Codec<List<I>> {
    public SerializerCodec(TypeSerializer<I> serializer) {
        this(serializer, "The checkpoint");
    }

    @Override
    public void write(List<I> examples, DataOutput out) throws IOException {
        DataOutputSerializer view = new DataOutputSerializer(256);
        TypeSerializerSnapshot.writeVersionedSnapshot(view, serializer.snapshotConfiguration());
        view.writeInt(examples.size());
        for (I example : examples) {
            serializer.serialize(example, view);
        }
        out.writeInt(view.length());
        out.write(view.getSharedBuffer(), 0, view.length());
    }

    @Override
    public List<I> read(DataInput in, int version) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        DataInputDeserializer view = new DataInputDeserializer(bytes);
        TypeSerializerSnapshot<I> stored = TypeSerializerSnapshot.readVersionedSnapshot(
                view, Thread.currentThread().getContextClassLoader());
        if (serializer
                .snapshotConfiguration()
                .resolveSchemaCompatibility(stored)
                .isIncompatible()) {
            throw new BadInputException(
                    storedIn + " holds examples of a type that this job's input is not compatible with.");
        }
        TypeSerializer<I> reader = stored.restoreSerializer();
        List<I> examples = new ArrayList<>();
        for (int left = view.readInt(); left > 0; left--) {
            examples.add(reader.deserialize(view));
        }
        return examples;
    }
}
