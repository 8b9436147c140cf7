package dev.flinkps.flink.internal;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Carries a {@link WireType} as a length and its bytes. */
public final class WireSerializer<T> extends ImmutableSerializer<T> {
    private static final long serialVersionUID = 1L;

    private final WireType<T> type;
    private transient @Nullable WireWriter buffer;
    private transient byte @Nullable [] received;

    WireSerializer(WireType<T> type) {
        this.type = type;
    }

    @Override
    public void serialize(T value, DataOutputView target) throws IOException {
        if (buffer == null) {
            buffer = new WireWriter();
        }
        type.writer.accept(value, buffer.clear());
        target.writeInt(buffer.size());
        target.write(buffer.array(), 0, buffer.size());
    }

    @Override
    public T deserialize(DataInputView source) throws IOException {
        int length = source.readInt();
        if (received == null || received.length < length) {
            received = new byte[length + length / 8];
        }
        source.readFully(received, 0, length);
        return type.reader.apply(new WireReader(received, length));
    }

    @Override
    public void copy(DataInputView source, DataOutputView target) throws IOException {
        int length = source.readInt();
        target.writeInt(length);
        target.write(source, length);
    }

    @Override
    public TypeSerializer<T> duplicate() {
        return new WireSerializer<>(type);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WireSerializer<?> that && type.equals(that.type);
    }

    @Override
    public int hashCode() {
        return type.hashCode();
    }

    @Override
    public TypeSerializerSnapshot<T> snapshotConfiguration() {
        Snapshot<T> snapshot = new Snapshot<>();
        snapshot.type = type;
        return snapshot;
    }

    /** Such values can be in state, so the format is stored with a version. */
    public static final class Snapshot<T> implements TypeSerializerSnapshot<T> {
        private WireType<?> type = WireType.EPOCH;

        /** Flink creates it by reflection. */
        public Snapshot() {}

        @Override
        public int getCurrentVersion() {
            return 1;
        }

        @Override
        public void writeSnapshot(DataOutputView out) throws IOException {
            out.writeUTF(type.name);
        }

        @Override
        public void readSnapshot(int version, DataInputView in, ClassLoader loader) throws IOException {
            type = WireType.named(in.readUTF(), loader);
        }

        @Override
        @SuppressWarnings("unchecked") // The name was written by a serializer of T.
        public TypeSerializer<T> restoreSerializer() {
            return new WireSerializer<>((WireType<T>) type);
        }

        @Override
        public TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(TypeSerializerSnapshot<T> old) {
            return old instanceof Snapshot<T> that && type.equals(that.type)
                    ? TypeSerializerSchemaCompatibility.compatibleAsIs()
                    : TypeSerializerSchemaCompatibility.incompatible();
        }
    }
}
