package dev.flinkps.flink.internal.loop;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.data.Dataset;
import dev.flinkps.internal.spool.Spool;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.MetricRecorder;
import java.io.BufferedInputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.runtime.state.OperatorStateCheckpointOutputStream;
import org.jspecify.annotations.Nullable;

/** One worker's part of a bounded stream, kept on its disk and read like a dataset once the stream has ended. */
public final class StoredStream<I> implements Dataset<I> {
    private static final long serialVersionUID = 1L;
    private static final int VERSION = 2;

    private final TypeSerializer<I> serializer;
    private final @Nullable Long shuffleSeed;
    private final FilterFunction<I> comesLast;
    private final List<Spool> sections = new ArrayList<>();

    public StoredStream(TypeSerializer<I> serializer, @Nullable Long shuffleSeed, FilterFunction<I> comesLast) {
        this.serializer = serializer;
        this.shuffleSeed = shuffleSeed;
        this.comesLast = comesLast;
    }

    private Spool section(int number) throws IOException {
        while (sections.size() <= number) {
            sections.add(new Spool());
        }
        return sections.get(number);
    }

    void add(I example) throws Exception {
        section(comesLast.filter(example) ? 1 : 0).append(encode(example));
    }

    private byte[] encode(I example) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(256);
        serializer.serialize(example, out);
        return out.getCopyOfBuffer();
    }

    void snapshot(OperatorStateCheckpointOutputStream state, int workers) throws IOException {
        state.startNewPartition();
        CRC32C checksum = new CRC32C();
        DataOutputViewStreamWrapper out = new DataOutputViewStreamWrapper(new CheckedOutputStream(state, checksum));
        out.writeInt(VERSION);
        out.writeInt(workers);
        TypeSerializerSnapshot.writeVersionedSnapshot(out, serializer.snapshotConfiguration());
        section(0).writeTo(out);
        section(1).writeTo(out);
        out.writeInt((int) checksum.getValue());
    }

    void restore(InputStream state, int workers) throws IOException {
        CRC32C checksum = new CRC32C();
        DataInputViewStreamWrapper in =
                new DataInputViewStreamWrapper(new CheckedInputStream(new BufferedInputStream(state), checksum));
        int version = in.readInt();
        if (version < 1 || version > VERSION) {
            throw new BadInputException("The checkpoint's stored stream is from a later release. Upgrade flink-ps.");
        }
        int earlier = in.readInt();
        if (earlier != workers) {
            throw new BadInputException("The checkpoint holds a stream that " + earlier
                    + " workers stored, and cannot resume on " + workers + ". Only the number of servers may change.");
        }
        TypeSerializerSnapshot<I> stored = TypeSerializerSnapshot.readVersionedSnapshot(
                in, Thread.currentThread().getContextClassLoader());
        if (!serializer
                .snapshotConfiguration()
                .resolveSchemaCompatibility(stored)
                .isCompatibleAsIs()) {
            throw new BadInputException("The checkpoint holds a stored stream of another type than this job's input.");
        }
        section(0).appendFrom(in);
        section(1).appendFrom(in);
        if (version > 1 && (int) checksum.getValue() != in.readInt()) {
            throw Seal.damaged("A stored stream");
        }
    }

    @Override
    public List<byte[]> share(int worker, int workers, int epoch) {
        long seed = Spool.seedOf(shuffleSeed == null ? 0 : shuffleSeed, worker, epoch);
        return List.of(positionOf(0, seed, 0), positionOf(1, seed, 0));
    }

    private static byte[] positionOf(int section, long seed, long taken) {
        return new WireWriter().number(section).number(seed).number(taken).toBytes();
    }

    @Override
    public Reader<I> open(byte[] position, MetricRecorder metrics) throws IOException {
        WireReader in = new WireReader(position);
        int section = in.integer();
        long seed = in.number();
        Spool.Pass pass = section(section)
                .read(shuffleSeed == null || section > 0 ? OptionalLong.empty() : OptionalLong.of(seed), in.number());
        return new Reader<>() {
            @Override
            public @Nullable I next() throws IOException {
                byte[] record = pass.next();
                return record == null ? null : serializer.deserialize(new DataInputDeserializer(record));
            }

            @Override
            public byte[] position() {
                return positionOf(section, seed, pass.taken());
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void release() throws IOException {
        for (Spool section : sections) {
            section.close();
        }
        sections.clear();
    }

    @Override
    public Codec<I> codec() {
        return new Codec<>() {
            private static final long serialVersionUID = 1L;

            @Override
            public void write(I example, DataOutput out) throws IOException {
                byte[] bytes = encode(example);
                out.writeInt(bytes.length);
                out.write(bytes);
            }

            @Override
            public I read(DataInput in, int version) throws IOException {
                byte[] bytes = new byte[in.readInt()];
                in.readFully(bytes);
                return serializer.deserialize(new DataInputDeserializer(bytes));
            }
        };
    }

    @Override
    public String fingerprint() {
        return "a stored stream" + (shuffleSeed == null ? "" : ", shuffled by seed " + shuffleSeed);
    }
}
