package dev.flinkps.internal.program;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.protocol.Participant;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.internal.worker.WorkerMachine;
import dev.flinkps.kv.KVProgram;
import java.util.List;

/** A worker that runs a program, in turns with its task. The task has its turn whenever the program waits. */
public final class ProgramMachine<O> implements Participant<Void> {
    /** The most messages with rows that are between a worker and a server. */
    public static final int MAX_IN_FLIGHT = Session.WINDOW + 1;

    private static final int VERSION = 1;

    private final KVProgram<O> code;
    private final int workers;
    private final Host<O> host;
    private final Coroutine program;
    private final Session session;
    private final Journal journal;
    private final ProgramStore<O> store;
    private final boolean hasTimeout;
    private boolean codeEnded;
    private boolean finished;
    private long timedBarrier = -1;
    private int ticksAtBarrier;

    ProgramMachine(ProgramWork<O> work, int index, int workers, int shards, Host<O> host) {
        this.workers = workers;
        this.host = host;
        code = work.program();
        hasTimeout = work.tickMillis() > 0;
        program = new Coroutine("The program of worker " + index, this::run);
        session = new Session(index, workers, shards, host, program);
        journal = new Journal(index, work.settings().journalBytes);
        store = new ProgramStore<>(work, workers, session, journal, program);
    }

    @Override
    public void start() {
        session.membership.hello();
    }

    private boolean run() throws Exception {
        session.membership.join();
        session.awaitReplies();
        store.rounds.announce();
        if (!codeEnded) {
            code.run(store);
            program.checkTurn();
            journal.end();
            codeEnded = true;
            if (store.rounds.pushedInRound) {
                session.endRound();
            }
        }
        store.rounds.meet("at the end of the program", true);
        session.membership.finish();
        finished = true;
        return true;
    }

    @Override
    public void receive(ToWorker message) {
        if (message instanceof ToWorker.Layout layout) {
            // Servers count each barrier as an epoch.
            layout.recentEpochs().forEach(epoch -> store.rounds.barriersOpened = epoch.number() + 1L);
        }
        if (!session.receive(message)) {
            return;
        }
        program.resume();
        while (!store.outputs.isEmpty()) {
            host.emit(store.outputs.remove());
        }
    }

    @Override
    public void tick() {
        if (hasTimeout && store.rounds.atBarrier) {
            ticksAtBarrier = timedBarrier == store.rounds.barriers ? ticksAtBarrier + 1 : 0;
            timedBarrier = store.rounds.barriers;
            if (ticksAtBarrier == ProgramWork.TICKS_PER_TIMEOUT) {
                session.membership.send(0, new ToServer.Overdue(session.worker));
            }
        }
    }

    @Override
    public long clock() {
        return session.clock();
    }

    /** Grows whenever the program gets on. */
    public long waits() {
        return session.waits;
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public byte[] snapshot() {
        session.countBytes();
        WireWriter out = new WireWriter()
                .number(VERSION)
                .text(WorkerMachine.PROGRAM)
                .number(session.worker)
                .number(workers);
        out.number(session.clock())
                .number(store.rounds.barriers)
                .flag(codeEnded)
                .metrics(session.metrics.peek());
        out.list(
                store.tables.stream().filter(table -> table.residual.length > 0).toList(),
                table -> out.text(table.table.name()).floats(table.residual));
        journal.write(out);
        return out.toBytes();
    }

    @Override
    public void restore(List<byte[]> stored) {
        // A worker that was added has no snapshot. Those that have one refuse the new count.
        stored.forEach(bytes -> restore(new WireReader(bytes)));
    }

    private void restore(WireReader in) {
        in.version("A worker's state", VERSION, WorkerMachine.NEWEST_FORMAT);
        if (!in.text().equals(WorkerMachine.PROGRAM)) {
            throw new BadInputException("The checkpoint is of a training job, and this job runs a program.");
        }
        int rank = in.integer();
        int earlierWorkers = in.integer();
        if (earlierWorkers != workers || rank != session.worker) {
            throw new BadInputException(
                    "The checkpoint is of a program on " + earlierWorkers + " workers, and cannot resume on " + workers
                            + ": each has its own place in the code. Only the number of servers may change.");
        }
        session.membership.advanceTo(in.number());
        store.rounds.barriers = in.number();
        codeEnded = in.flag();
        session.metrics.record(in.metrics());
        in.map(in::text, in::floats).forEach(this::restoreResidual);
        journal.restore(in);
    }

    private void restoreResidual(String name, float[] residual) {
        TableClient table = store.tables.stream()
                .filter(candidate ->
                        candidate.table.name().equals(name) && candidate.residual.length == residual.length)
                .findAny()
                .orElseThrow(() -> new BadInputException(
                        "The checkpoint holds unsent 2-bit pushes of table " + name + ", which this job would lose."));
        System.arraycopy(residual, 0, table.residual, 0, residual.length);
    }

    @Override
    public void close() {
        program.close();
    }
}
