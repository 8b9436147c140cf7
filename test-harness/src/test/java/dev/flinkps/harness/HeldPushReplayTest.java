package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.Cut;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.server.ServerMachine;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.MemoryRowStore;
import dev.flinkps.internal.trace.TraceFile;
import dev.flinkps.internal.trace.TraceHeader;
import dev.flinkps.internal.trace.TraceLog;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.TrainingPlan;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real job rarely takes a checkpoint while a push waits for a cut, so this test sends a server the messages itself. */
class HeldPushReplayTest implements ServerMachine.Host {
    private static final TrainingPlan<Long, Float> PLAN =
            Jobs.toKeySeven(Jobs.COUNTS.updatedBy(Updates.assign()), 1).withConsistency(Consistency.async());
    private static final ServerPlan SERVED = ServerPlan.of(PLAN, true);
    private static final Sharding SHARDING = new Sharding(4, 1);

    private final ByteArrayOutputStream trace = new ByteArrayOutputStream();
    private final TraceLog log = new TraceLog(0, chunk -> trace.writeBytes(TraceFile.frame(chunk)));
    private final MemoryRowStore store = new MemoryRowStore();
    private final List<Float> reads = new ArrayList<>();

    @Override
    public void send(int worker, ToWorker message) {
        if (message instanceof ToWorker.Reply reply) {
            reads.add(reply.values().get(0)[0]);
        }
    }

    @Override
    public void onEpoch(Epoch epoch) {}

    @Override
    public void onFinished() {}

    private ServerTables tables() {
        return new ServerTables(SERVED, SHARDING, 0, 1 << 20, table -> store);
    }

    private ServerMachine start(ServerTables tables, List<byte[]> checkpoint) {
        ServerMachine server = new ServerMachine(SERVED, tables, this);
        server.recordTo(log);
        if (!checkpoint.isEmpty()) {
            server.restore(checkpoint);
        }
        server.receive(new ToServer.Join(0, 2));
        server.receive(new ToServer.Join(1, 2));
        return server;
    }

    private static ToServer pull(int worker, long round) {
        return new ToServer.Pull(worker, round, round, 0, 1, List.of(new long[] {7}));
    }

    private static ToServer push(int worker, long round, float value) {
        return new ToServer.Push(worker, round, 1, Metrics.NONE, List.of(RowBatch.forPulledKeys(new float[] {value})));
    }

    @Test
    void aPushThatARestoreReleasedIsReplayedThere(@TempDir Path folder) throws IOException {
        trace.writeBytes(TraceFile.start(
                TraceHeader.of("run", SERVED, SHARDING, 2, null, Map.of(), 0).encode()));
        ServerTables tables = tables();
        ServerMachine server = start(tables, List.of());
        List.of(
                        pull(0, 0),
                        pull(1, 0),
                        new ToServer.Marker(0, new Cut(1, 1, 0, 0, false)),
                        push(0, 0, 1),
                        push(1, 0, 10))
                .forEach(server::receive);
        tables.flush();
        server = start(tables(), server.snapshot());
        List.of(pull(1, 1), push(1, 1, 100), new ToServer.Finish(0, 1), new ToServer.Finish(1, 2))
                .forEach(server::receive);

        Outcome<Float> replayed = Replay.of(
                        Files.write(folder.resolve("trace"), trace.toByteArray()),
                        PLAN,
                        Jobs.values(new long[] {1}, new long[] {10, 100}))
                .run();

        assertThat(reads).as("the push that came first was applied last").containsExactly(0f, 0f, 1f);
        assertThat(replayed.outputs()).isEqualTo(reads);
        assertThat(replayed.row("w", 7)).containsExactly(100);
    }
}
