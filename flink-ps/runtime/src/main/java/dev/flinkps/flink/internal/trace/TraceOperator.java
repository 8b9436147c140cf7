package dev.flinkps.flink.internal.trace;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.TraceChunk;
import dev.flinkps.flink.internal.task.Fatal;
import dev.flinkps.internal.trace.Frames;
import dev.flinkps.internal.trace.TraceFile;
import dev.flinkps.internal.trace.TraceHeader;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Appends to the trace. It checkpoints the file's length, and a restore cuts off what the failure took back. */
public final class TraceOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<TraceChunk, Void> {
    private static final long serialVersionUID = 1L;
    private static final int STATE_VERSION = 1;
    private static final byte[] LAST_FRAME = TraceFile.frame(Frames.full());

    private final String file;
    private final byte[] header;
    private final long limitBytes;
    private final boolean overwrite;
    private transient @Nullable TraceHeader recorded;
    private transient @Nullable ListState<byte[]> state;
    private transient @Nullable FileChannel channel;
    private transient boolean restored;
    private transient boolean full;

    public TraceOperator(String file, TraceHeader header, long limitBytes, boolean overwrite) {
        this.file = file;
        this.header = header.encode();
        this.limitBytes = limitBytes;
        this.overwrite = overwrite;
    }

    /** Refuses to replace a file of another run. */
    public void checkAllowed() throws IOException {
        Path path = Path.of(file);
        // Reading the header refuses a file that is no trace at all, which even overwriting must leave alone.
        if (Files.exists(path)
                && Files.size(path) > 0
                && !TraceFile.readHeader(path)
                        .run()
                        .equals(TraceHeader.decode(file, header).run())
                && !overwrite) {
            throw new BadInputException(
                    file + " holds the trace of another run. Choose another file, or call `overwrite(true)`.");
        }
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("trace", BytePrimitiveArraySerializer.INSTANCE));
        Iterator<byte[]> stored = state.get().iterator();
        restored = stored.hasNext();
        Fatal.ifBadInput(
                restored ? () -> resume(new WireReader(Seal.open("The trace's state", stored.next()))) : this::begin);
    }

    private void begin() throws IOException {
        checkAllowed();
        Files.createDirectories(Path.of(file).getParent());
        channel = FileChannel.open(
                Path.of(file),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE,
                StandardOpenOption.TRUNCATE_EXISTING);
        recorded = TraceHeader.decode(file, header);
        append(TraceFile.start(header));
    }

    private void resume(WireReader stored) throws IOException {
        String run = stored.version("The trace's state", STATE_VERSION).text();
        long length = stored.number();
        recorded = TraceFile.readHeader(Path.of(file));
        if (!recorded.run().equals(run) || Files.size(Path.of(file)) < length) {
            throw new BadInputException(
                    file + " is not the trace that the checkpoint belongs to, or has been shortened.");
        }
        // Even under a higher limit, a trace cannot go on after a gap.
        full = TraceFile.isFull(Path.of(file), length);
        channel = FileChannel.open(Path.of(file), StandardOpenOption.WRITE)
                .truncate(length)
                .position(length);
    }

    @Override
    public void processElement(StreamRecord<TraceChunk> record) throws IOException {
        TraceChunk chunk = record.getValue();
        TraceHeader job = requireNonNull(recorded);
        Fatal.ifBadInput(() -> {
            if (chunk.restored() && !restored) {
                throw new BadInputException(
                        "A trace must start with its job, but this one was restored from a checkpoint without a trace.");
            }
            if (!chunk.fits(job.workers(), job.servers())) {
                throw new BadInputException("A recorded job cannot be rescaled: " + file + " is for " + job.workers()
                        + " workers and " + job.servers() + " servers.");
            }
        });
        // A stream's trace that release 0.1 began has no examples, and goes on without them.
        if (!full && (job.holdsExamples() || !Frames.isOfBatch(chunk.content()))) {
            appendWithinLimit(TraceFile.frame(chunk.content()));
        }
    }

    /** Training matters more than its trace, so it goes on. */
    private void appendWithinLimit(byte[] frame) throws IOException {
        full = requireNonNull(channel).position() + frame.length + LAST_FRAME.length > limitBytes;
        append(full ? LAST_FRAME : frame);
        if (full) {
            LOG.warn(
                    "The trace {} has reached its limit of {} bytes. The rest of the run is not recorded.",
                    file,
                    limitBytes);
        }
    }

    private void append(byte[] bytes) throws IOException {
        for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
            requireNonNull(channel).write(rest);
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(channel).force(false);
        requireNonNull(state)
                .update(List.of(Seal.around(new WireWriter()
                        .number(STATE_VERSION)
                        .text(requireNonNull(recorded).run())
                        .number(channel.position())
                        .toBytes())));
    }

    @Override
    public void close() throws Exception {
        if (channel != null) {
            channel.close();
        }
        super.close();
    }
}
