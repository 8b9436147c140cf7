package dev.flinkps.harness.internal.control;

import dev.flinkps.harness.internal.check.Emitted;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.jspecify.annotations.Nullable;

/** Takes outputs as Flink does: a null is an error, and what the worker does to an object afterwards does not reach the output. */
public final class Outputs {
    /** Empty for a class that Flink cannot copy by itself, and for which a real job is given a type. */
    private static final ThreadLocal<Map<Class<?>, Optional<TypeSerializer<Object>>>> SERIALIZERS =
            ThreadLocal.withInitial(HashMap::new);

    private Outputs() {}

    public static <O> Emitted<O> take(Emitted<O> emitted) {
        return emitted instanceof Emitted.Output<O> output ? new Emitted.Output<>(copyOf(output.value())) : emitted;
    }

    @SuppressWarnings("unchecked") // The serializer is that of the value's own class.
    private static <O> O copyOf(@Nullable O value) {
        if (value == null) {
            throw new NullPointerException("A worker emitted null, which Flink cannot carry.");
        }
        Map<Class<?>, Optional<TypeSerializer<Object>>> serializers = SERIALIZERS.get();
        try {
            // A tuple's class does not show the types of its fields.
            Optional<TypeSerializer<Object>> serializer = value instanceof Tuple
                    ? serializerOf(value)
                    : serializers.computeIfAbsent(value.getClass(), type -> serializerOf(value));
            return serializer.isPresent() ? (O) serializer.get().copy(value) : value;
        } catch (RuntimeException e) {
            serializers.put(value.getClass(), Optional.empty());
            return value;
        }
    }

    private static Optional<TypeSerializer<Object>> serializerOf(Object value) {
        return Optional.of(TypeExtractor.getForObject(value).createSerializer(new SerializerConfigImpl()));
    }
}
