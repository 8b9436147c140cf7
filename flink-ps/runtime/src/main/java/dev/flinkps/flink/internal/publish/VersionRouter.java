package dev.flinkps.flink.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.WireType;
import dev.flinkps.flink.internal.feedback.WorkerLink;
import dev.flinkps.flink.internal.job.PublishSettings;
import dev.flinkps.flink.internal.score.SharedAssembler;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Committer;
import dev.flinkps.internal.server.cut.Publisher;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Sends a server's chunks on their ways: to the destinations, and once to each process that has readers. */
public final class VersionRouter implements Publisher.Out, AutoCloseable {
    public static final OutputTag<Addressed<byte[]>> TO_DESTINATIONS =
            new OutputTag<>("to destinations", WireType.BYTES);
    public static final OutputTag<Addressed<byte[]>> TO_READERS = new OutputTag<>("to readers", WireType.BYTES);
    public static final OutputTag<Addressed<byte[]>> PARTS = new OutputTag<>("parts", WireType.BYTES);

    /** In place of a part's target: the run's id follows. */
    static final int RUN = -1;
    /** Likewise: training has ended. */
    static final int END = -2;

    private final PublishSettings settings;
    private final int server;
    private final Output<?> output;
    private final SharedAssembler local;
    private final @Nullable RollbackWatch rollbacks;
    /** Readers run beside the workers, so one worker of each process stands for all there. */
    private final Map<String, Integer> workerOfProcess = new HashMap<>();

    public VersionRouter(PublishSettings settings, int server, Output<?> output, SharedAssembler local) {
        this.settings = settings;
        this.server = server;
        this.output = output;
        this.local = local;
        rollbacks = server == 0 && settings.directory != null ? new RollbackWatch(settings.directory) : null;
    }

    public void onWorker(int worker, String process) {
        workerOfProcess.merge(process, worker, Math::min);
    }

    public void announceRun(String run) {
        toCommitters(new Addressed<>(RUN, run.getBytes(UTF_8)));
    }

    public void announceEnd() {
        toCommitters(new Addressed<>(END, new byte[0]));
    }

    @Override
    public void chunk(Chunk chunk) {
        if (settings.hasDestination) {
            output.collect(TO_DESTINATIONS, new StreamRecord<>(new Addressed<>(server, chunk.bytes())));
        }
        if (settings.hasLocalReaders) {
            byte[] values = chunk.withoutSlots().bytes();
            workerOfProcess.forEach((process, worker) -> {
                // This may overtake a barrier, since nobody sees a chunk before its commit.
                if (process.equals(WorkerLink.PROCESS)) {
                    local.get().accept(values);
                } else {
                    output.collect(TO_READERS, new StreamRecord<>(new Addressed<>(worker, values)));
                }
            });
        }
    }

    @Override
    public void part(Committer.Part part) {
        toCommitters(encode(part));
    }

    @Override
    public long takenNumber() {
        return rollbacks == null ? 0 : rollbacks.taken();
    }

    @Override
    public long acceptedNumber() {
        return rollbacks == null ? 0 : rollbacks.accepted();
    }

    @Override
    public boolean keepsSlots() {
        return settings.directory != null;
    }

    private void toCommitters(Addressed<byte[]> record) {
        output.collect(TO_DESTINATIONS, new StreamRecord<>(record));
        output.collect(PARTS, new StreamRecord<>(record));
    }

    /** Flink allows 2^15 subtasks, so a part's server and their count fit one number. */
    static Addressed<byte[]> encode(Committer.Part part) {
        return new Addressed<>(
                (part.servers() - 1) << Short.SIZE | part.server(),
                part.content().cutAt(System.currentTimeMillis()).encode());
    }

    /** For a chunk, a part or an announcement. */
    public static int serverOf(Addressed<byte[]> record) {
        return record.target() < 0 ? 0 : record.target() & 0xffff;
    }

    static Committer.Part partOf(Addressed<byte[]> record) {
        return new Committer.Part(
                serverOf(record), (record.target() >>> Short.SIZE) + 1, Commit.decode(record.message()));
    }

    @Override
    public void close() throws IOException {
        if (rollbacks != null) {
            rollbacks.close();
        }
        local.close();
    }
}
