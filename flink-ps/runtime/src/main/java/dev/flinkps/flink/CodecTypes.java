package dev.flinkps.flink;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.internal.LinkType;
import dev.flinkps.flink.internal.WireType;
import dev.flinkps.internal.check.Check;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.function.SerializableSupplier;

/** Gives Flink a type for your own values, which keeps them away from Kryo. */
public final class CodecTypes {
    private CodecTypes() {}

    /**
     * For immutable values. Savepoints name the codec's class, which needs a constructor without arguments and may have no fields, and store
     * its version with each value.
     */
    public static <T> TypeInformation<T> of(Class<T> type, Codec<T> codec) {
        Check.that(
                Arrays.stream(codec.getClass().getDeclaredFields())
                        .allMatch(field -> Modifier.isStatic(field.getModifiers())),
                "The codec " + codec.getClass().getName()
                        + " has fields, which a restore would lose: it makes the codec from its class.");
        return WireType.ofCodec(type, codec.getClass());
    }

    /**
     * For the library's own readers and join, and only on an edge into the join or a loop's workers. Each end of that edge gets a codec of its own,
     * which may have fields. Checkpoints hold the values under the given type.
     */
    public static <T> TypeInformation<T> ofLink(TypeInformation<T> stored, SerializableSupplier<Codec<T>> codecs) {
        return new LinkType<>(stored, codecs);
    }
}
