package dev.flinkps.flink.internal;

import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** A type in which Flink sees no fields, and whose serializer needs no configuration. */
abstract class OpaqueType<T> extends TypeInformation<T> {
    private static final long serialVersionUID = 1L;

    abstract TypeSerializer<T> newSerializer();

    @Override
    public TypeSerializer<T> createSerializer(SerializerConfig config) {
        return newSerializer();
    }

    /** Flink 1.20 calls this one. */
    public TypeSerializer<T> createSerializer(ExecutionConfig config) {
        return newSerializer();
    }

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public boolean isKeyType() {
        return false;
    }

    @Override
    public boolean canEqual(Object other) {
        return getClass().isInstance(other);
    }
}
