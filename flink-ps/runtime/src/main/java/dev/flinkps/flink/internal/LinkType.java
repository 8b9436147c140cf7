package dev.flinkps.flink.internal;

import dev.flinkps.data.Codec;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/** The type of immutable values on their way to the workers, whose codec depends on the job and so cannot be stored. */
public final class LinkType<T> extends OpaqueType<T> {
    private static final long serialVersionUID = 1L;

    private final TypeInformation<T> stored;
    private final SerializableSupplier<Codec<T>> codecs;

    public LinkType(TypeInformation<T> stored, SerializableSupplier<Codec<T>> codecs) {
        this.stored = stored;
        this.codecs = codecs;
    }

    /** The type under which values of the given one go into checkpoints and traces. */
    public static <T> TypeInformation<T> asStored(TypeInformation<T> type) {
        return type instanceof LinkType<T> link ? link.stored : type;
    }

    @Override
    TypeSerializer<T> newSerializer() {
        return new LinkSerializer<>(codecs);
    }

    @Override
    public Class<T> getTypeClass() {
        return stored.getTypeClass();
    }

    @Override
    public String toString() {
        return "link of " + stored;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LinkType<?> that && stored.equals(that.stored);
    }

    @Override
    public int hashCode() {
        return stored.hashCode();
    }
}
