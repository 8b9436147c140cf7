package dev.flinkps.flink;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.internal.WireType;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Gives Flink a type for your own values, which keeps them away from Kryo. */
public final class CodecTypes {
    private CodecTypes() {}

    /**
     * For immutable values. Savepoints name the codec's class, which needs a constructor without arguments, and store
     * its version with each value.
     */
    public static <T> TypeInformation<T> of(Class<T> type, Codec<T> codec) {
        return WireType.ofCodec(type, codec.getClass());
    }
}
