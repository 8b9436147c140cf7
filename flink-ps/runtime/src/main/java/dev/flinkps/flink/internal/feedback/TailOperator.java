package dev.flinkps.flink.internal.feedback;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.task.Parallelism;
import dev.flinkps.internal.protocol.ToWorker;
import java.util.HashMap;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Hands the servers' messages to the mailbox of the worker in the same slot. It never blocks. */
public final class TailOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<Addressed<ToWorker>, Void> {
    private static final long serialVersionUID = 1L;

    private final String loop;
    private final HashMap<Integer, Consumer<ToWorker>> workers = new HashMap<>();

    public TailOperator(String loop) {
        this.loop = loop;
    }

    @Override
    public void processElement(StreamRecord<Addressed<ToWorker>> record) {
        int worker = record.getValue().target();
        if (record.getValue().message() instanceof ToWorker.Address address) {
            workers.put(worker, WorkerLink.mailboxOf(address.token()).orElseThrow(() -> lost(worker)));
        } else {
            requireNonNull(workers.get(worker)).accept(record.getValue().message());
        }
    }

    private IllegalStateException lost(int worker) {
        int tails = Parallelism.of(getRuntimeContext());
        return worker >= tails
                ? Parallelism.differs(loop, "tail", "it has only " + tails)
                : new IllegalStateException("Worker " + worker
                        + " does not run beside its tail: it has failed, or Flink did not place the two in one slot.");
    }
}
