package dev.flinkps.internal.worker;

import dev.flinkps.data.Codec;
import dev.flinkps.data.Codecs;
import dev.flinkps.internal.check.Check;
import dev.flinkps.worker.WorkerContext;
import dev.flinkps.worker.WorkerState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** The values that a worker declared through its context. */
public final class LocalStates implements WorkerContext {
    /** A stored value. A worker that inherited from several others has several under one name. */
    record Stored(String name, byte[] bytes) {}

    private static final class Value<T> implements WorkerState<T> {
        private final Codec<T> codec;
        private T value;

        Value(Codec<T> codec, T value) {
            this.codec = codec;
            this.value = value;
        }

        @Override
        public T get() {
            return value;
        }

        @Override
        public void set(T value) {
            this.value = value;
        }

        byte[] encode() {
            return Codecs.encode(codec, value);
        }
    }

    private final int index;
    private final int workers;
    /** Restored values that nobody has declared. They are carried along, so that none is lost. */
    private final List<Stored> undeclared = new ArrayList<>();

    private final Map<String, Value<?>> declared = new LinkedHashMap<>();

    public LocalStates(int index, int workers) {
        this.index = index;
        this.workers = workers;
    }

    void restore(List<Stored> stored) {
        undeclared.addAll(stored);
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public int workers() {
        return workers;
    }

    @Override
    public <T> WorkerState<T> state(String name, Codec<T> codec, T initial, BinaryOperator<T> merge) {
        Check.that(!declared.containsKey(name), "the worker state " + name + " is declared twice");
        T start = undeclared.stream()
                .filter(stored -> stored.name.equals(name))
                .map(stored -> Codecs.decode(codec, stored.bytes))
                .reduce(merge)
                .orElse(initial);
        undeclared.removeIf(stored -> stored.name.equals(name));
        Value<T> value = new Value<>(codec, start);
        declared.put(name, value);
        return value;
    }

    List<Stored> snapshot() {
        List<Stored> stored = new ArrayList<>(undeclared);
        declared.forEach((name, value) -> stored.add(new Stored(name, value.encode())));
        return stored;
    }
}
