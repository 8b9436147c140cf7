package dev.flinkps.flink.internal;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.data.Codecs;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.Epoch;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** Flink's view of the immutable types that have a wire format of their own, which keeps them away from Kryo. */
public final class WireType<T> extends OpaqueType<T> {
    private static final long serialVersionUID = 1L;

    private static final String CODEC = "codec ";

    /** Checkpoints name the built-in codecs by the package in which they were first. */
    private static final String BUILT_IN_AS_STORED = "dev.flinkps.internal.wire.Codecs$";

    private static final String BUILT_IN = Codecs.class.getName() + "$";

    interface Writer<T> extends BiConsumer<T, WireWriter>, Serializable {}

    interface Reader<T> extends Function<WireReader, T>, Serializable {}

    public static final WireType<Addressed<ToServer>> TO_SERVER = new WireType<>(
            "ToServer",
            Addressed.class,
            (value, out) -> value.message().write(out.number(value.target())),
            in -> new Addressed<>(in.integer(), ToServer.read(in)));
    public static final WireType<Addressed<ToWorker>> TO_WORKER = new WireType<>(
            "ToWorker",
            Addressed.class,
            (value, out) -> value.message().write(out.number(value.target())),
            in -> new Addressed<>(in.integer(), ToWorker.read(in)));
    public static final WireType<Epoch> EPOCH =
            new WireType<>("Epoch", Epoch.class, (value, out) -> out.epoch(value), WireReader::epoch);
    public static final WireType<SavedParts> SAVED_PARTS =
            new WireType<>("SavedParts", SavedParts.class, SavedParts::write, SavedParts::read);

    public static final WireType<TraceChunk> TRACE_CHUNK =
            new WireType<>("TraceChunk", TraceChunk.class, TraceChunk::write, TraceChunk::read);

    public static final WireType<JoinBlock> JOIN_BLOCK =
            new WireType<>("JoinBlock", JoinBlock.class, JoinBlock::write, JoinBlock::read);

    public static final WireType<Addressed<byte[]>> BYTES = new WireType<>(
            "Bytes",
            Addressed.class,
            (value, out) -> out.number(value.target()).bytes(value.message()),
            in -> new Addressed<>(in.integer(), in.bytes()));

    final String name;
    final Writer<T> writer;
    final Reader<T> reader;
    private final Class<?> type;

    WireType(String name, Class<?> type, Writer<T> writer, Reader<T> reader) {
        this.name = name;
        this.type = type;
        this.writer = writer;
        this.reader = reader;
    }

    public static <T> WireType<T> ofCodec(Class<?> type, Class<?> codecClass) {
        Codec<T> codec = instantiate(codecClass);
        return new WireType<>(
                CODEC + codecClass.getName().replace(BUILT_IN, BUILT_IN_AS_STORED),
                type,
                (value, out) -> out.bytes(Codecs.encode(codec, value)),
                in -> Codecs.decode(codec, in.bytes()));
    }

    @SuppressWarnings("unchecked") // The class is that of a codec of T.
    private static <T> Codec<T> instantiate(Class<?> codecClass) {
        try {
            Constructor<?> constructor = codecClass.asSubclass(Codec.class).getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Codec<T>) constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new BadInputException(
                    "The codec " + codecClass.getName() + " needs a constructor without arguments.", e);
        }
    }

    static WireType<?> named(String name, ClassLoader loader) throws IOException {
        if (name.startsWith(CODEC)) {
            try {
                String codec = name.substring(CODEC.length()).replace(BUILT_IN_AS_STORED, BUILT_IN);
                return ofCodec(Object.class, Class.forName(codec, false, loader));
            } catch (ClassNotFoundException e) {
                throw new IOException("The checkpoint needs the " + name + ", which this job does not have.", e);
            }
        }
        return Stream.<WireType<?>>of(TO_SERVER, TO_WORKER, EPOCH, SAVED_PARTS, TRACE_CHUNK, BYTES, JOIN_BLOCK)
                .filter(type -> type.name.equals(name))
                .findAny()
                .orElseThrow();
    }

    @Override
    TypeSerializer<T> newSerializer() {
        return new WireSerializer<>(this);
    }

    @Override
    @SuppressWarnings("unchecked") // A class literal cannot carry type arguments.
    public Class<T> getTypeClass() {
        return (Class<T>) type;
    }

    @Override
    public String toString() {
        return name;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WireType<?> that && name.equals(that.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }
}
