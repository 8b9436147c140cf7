package dev.flinkps.internal.worker;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.Metrics;
import java.util.List;

/**
 * The stored form of a worker. After rescaling, a worker has any number of these, or none.
 *
 * @param input the dataset's fingerprint, or {@link #STREAM}
 * @param clock the next round to push
 * @param positions where reading goes on in the current epoch
 * @param pending the examples that were taken in but not pushed, in order
 */
record WorkerSnapshot(
        String input,
        long clock,
        List<Claim> claims,
        List<byte[]> positions,
        byte[] pending,
        Metrics unsent,
        List<LocalStates.Stored> states,
        EventTimes.Stored times) {
    static final String STREAM = "a stream";
    private static final int VERSION = 1;

    /** Version 1 and then the event times. It is written only if there are any. The number 2 is that of the {@link Seal}. */
    static final int TIMED_VERSION = 3;

    /**
     * Worker {@code worker} of {@code workers} last knew of {@code epoch}. If a later one has begun, others may have
     * started on their shares of it, so whoever holds the claim must read that worker's share.
     */
    record Claim(int worker, int workers, int epoch) {}

    byte[] encode() {
        WireWriter out = new WireWriter()
                .number(times.isEmpty() ? VERSION : TIMED_VERSION)
                .text(input)
                .number(clock);
        out.list(claims, claim -> out.number(claim.worker).number(claim.workers).number(claim.epoch))
                .list(positions, out::bytes)
                .bytes(pending)
                .metrics(unsent)
                .list(states, state -> out.text(state.name()).bytes(state.bytes()));
        return (times.isEmpty() ? out : out.longs(times.pending()).number(times.reached())).toBytes();
    }

    static WorkerSnapshot decode(byte[] bytes) {
        WireReader in = new WireReader(bytes);
        boolean timed = in.version("A worker's state", VERSION, TIMED_VERSION) == TIMED_VERSION;
        String input = in.text();
        if (input.equals(WorkerMachine.PROGRAM)) {
            throw new BadInputException(
                    "The checkpoint is of a job that runs a program, and this job trains on examples.");
        }
        return new WorkerSnapshot(
                input,
                in.number(),
                in.list(() -> new Claim(in.integer(), in.integer(), in.integer())),
                in.list(in::bytes),
                in.bytes(),
                in.metrics(),
                in.list(() -> new LocalStates.Stored(in.text(), in.bytes())),
                timed ? new EventTimes.Stored(in.longs(), in.number()) : EventTimes.Stored.NONE);
    }
}
