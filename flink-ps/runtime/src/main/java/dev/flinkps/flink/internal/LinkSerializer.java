package dev.flinkps.flink.internal;

import dev.flinkps.data.Codec;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/** Carries a {@link LinkType}. Flink makes one for each end of an edge whenever the tasks start, so each end has a fresh codec. */
final class LinkSerializer<T> extends ImmutableSerializer<T> {
    private static final long serialVersionUID = 1L;

    private final SerializableSupplier<Codec<T>> codecs;
    private transient @Nullable Codec<T> codec;

    LinkSerializer(SerializableSupplier<Codec<T>> codecs) {
        this.codecs = codecs;
    }

    private Codec<T> codec() {
        if (codec == null) {
            codec = codecs.get();
        }
        return codec;
    }

    @Override
    public void serialize(T value, DataOutputView target) throws IOException {
        codec().write(value, target);
    }

    @Override
    public T deserialize(DataInputView source) throws IOException {
        return codec().read(source, codec().version());
    }

    @Override
    public void copy(DataInputView source, DataOutputView target) throws IOException {
        serialize(deserialize(source), target);
    }

    @Override
    public TypeSerializer<T> duplicate() {
        return new LinkSerializer<>(codecs);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LinkSerializer<?> that && codecs.equals(that.codecs);
    }

    @Override
    public int hashCode() {
        return codecs.hashCode();
    }

    @Override
    public TypeSerializerSnapshot<T> snapshotConfiguration() {
        throw new UnsupportedOperationException(
                "A link's values cannot be stored, since its codec depends on the job.");
    }
}
