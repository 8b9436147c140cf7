package dev.flinkps.harness.internal.sim;

import dev.flinkps.harness.internal.check.Emitted;
import dev.flinkps.harness.internal.check.Violation;
import dev.flinkps.harness.internal.control.Outputs;
import dev.flinkps.internal.protocol.Participant;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.worker.Work;
import dev.flinkps.internal.worker.WorkerInput;
import dev.flinkps.internal.worker.WorkerMachine;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A production worker, with the task around it simulated. */
public final class SimulatedWorker<I, O> implements Participant.Host<Emitted<O>> {
    /** What waits in the worker's input: an example, or a barrier, or with neither the end of the stream. */
    record Arrival<I, O>(@Nullable I example, @Nullable Checkpoint<O> barrier) {}

    final int index;
    public final Participant<I> machine;
    final ArrayDeque<Arrival<I, O>> input = new ArrayDeque<>();
    final List<Emitted<O>> emitted = new ArrayList<>();

    private final Deployment<I, O> job;
    private final World world;
    private final int alignmentLimit;
    private int mayHold;
    private long lastCheckpoint;

    SimulatedWorker(Deployment<I, O> job, int index, Work<I, Emitted<O>> work, int largestBatch) {
        this.job = job;
        this.index = index;
        world = job.world;
        alignmentLimit = work.stream().map(WorkerInput::alignmentLimit).orElse(0);
        machine = work.create(index, job.workerCount, job.sharding.shards(), this);
        mayHold = (WorkerMachine.MAX_IN_FLIGHT + WorkerMachine.BACKLOG_BATCHES) * largestBatch;
    }

    void restore(List<byte[]> states) {
        machine.restore(states);
        mayHold += machine.pendingExamples();
    }

    /** As on Flink, a worker that wants no example does not see the barrier behind it either. */
    boolean canTakeInput() {
        return !input.isEmpty() && (alignmentLimit == 0 || machine.wantsInput() || !world.sabotage.obeysBackPressure());
    }

    void takeInput() {
        Arrival<I, O> next = input.remove();
        if (next.barrier != null) {
            pass(next.barrier);
        } else if (next.example != null) {
            machine.offer(next.example, Participant.NO_TIME);
        } else {
            world.note(() -> "worker " + index + " reaches the end of its stream");
            machine.endInput();
        }
        checkMemory();
    }

    void receive(Channel.Item item) {
        machine.receive(ToWorker.read(new WireReader(item.bytes())));
        checkMemory();
    }

    private void checkMemory() {
        int limit = mayHold + (job.hasCheckpointed ? alignmentLimit : 0);
        if (machine.pendingExamples() > limit) {
            throw new Violation(
                    "bounded memory",
                    "worker " + index + " holds " + machine.pendingExamples() + " examples, and may hold " + limit);
        }
    }

    private void pass(Checkpoint<O> checkpoint) {
        if (checkpoint.id <= lastCheckpoint) {
            return;
        }
        lastCheckpoint = checkpoint.id;
        if (checkpoint.abortNoticed.get(index)) {
            sendBarrier(new Channel.Barrier(checkpoint.id, true));
            return;
        }
        world.note(() -> "worker " + index + " passes barrier " + checkpoint.id);
        machine.beforeBarrier(checkpoint.id);
        sendBarrier(new Channel.Barrier(checkpoint.id, false));
        checkpoint.workers.put(index, machine.snapshot());
        checkpoint.emitted.addAll(emitted);
        machine.afterBarrier();
    }

    private void sendBarrier(Channel.Barrier barrier) {
        for (SimulatedServer<I, O> server : job.servers) {
            Envelope message = new Envelope(Envelope.Kind.BARRIER, index, server.index, -1);
            server.inputs
                    .get(index)
                    .add(new Channel.Item(
                            message,
                            barrier.cancelled() ? "CancelBarrier" : "Barrier",
                            world.arrivalMillis(),
                            new byte[0],
                            barrier));
        }
    }

    @Override
    public void send(int shard, ToServer original) {
        int server = job.sharding.serverOfShard(shard);
        boolean rides = false;
        for (ToServer sent : original.parts().stream()
                .flatMap(part -> world.sabotage.onSend(part).stream())
                .toList()) {
            Envelope message = describe(sent, server);
            sent.write(job.wire.clear());
            job.servers
                    .get(server)
                    .inputs
                    .get(index)
                    .add(new Channel.Item(
                            message,
                            sent.getClass().getSimpleName(),
                            world.arrivalMillis(),
                            job.wire.toBytes(),
                            null,
                            rides));
            rides = true;
        }
    }

    private Envelope describe(ToServer sent, int server) {
        if (sent instanceof ToServer.Pull pull) {
            return new Envelope(Envelope.Kind.PULL, index, server, pull.round());
        } else if (sent instanceof ToServer.Fetch fetch) {
            return new Envelope(Envelope.Kind.PULL, index, server, fetch.clock());
        } else if (sent instanceof ToServer.Push push) {
            return new Envelope(Envelope.Kind.PUSH, index, server, push.round());
        } else if (sent instanceof ToServer.Store store) {
            return new Envelope(Envelope.Kind.PUSH, index, server, store.round());
        }
        return new Envelope(Envelope.Kind.CONTROL, index, server, -1);
    }

    @Override
    public void emit(Emitted<O> output) {
        emitted.add(Outputs.take(output));
    }

    @Override
    public void abortCheckpoint(long checkpoint) {
        world.noteFault("worker " + index + " declines checkpoint " + checkpoint + " at its alignment limit");
        lastCheckpoint = Math.max(lastCheckpoint, checkpoint);
        job.checkpoint(checkpoint).aborted = true;
        sendBarrier(new Channel.Barrier(checkpoint, true));
    }
}
