package dev.flinkps.internal.program;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.data.Codecs;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.hash.KeyHash;
import dev.flinkps.internal.settings.ProgramSettings;
import dev.flinkps.kv.Handle;
import dev.flinkps.kv.KVStore;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Slice;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The store as a program sees it. Every call goes through the journal, which decides whether it has an effect. */
final class ProgramStore<O> implements KVStore<O> {
    private static final long MAX_HELD_BYTES = 1L << 30;
    private static final int MAX_QUEUED_OUTPUTS = 1024;

    /** Tells kinds of calls apart in the journal, by the hash of its name. */
    private enum Call {
        INIT,
        PUSH,
        PULL,
        LOOP,
        EMIT,
        RECORD;

        long with(long detail) {
            return KeyHash.mix(name().hashCode()) + detail;
        }
    }

    final List<TableClient> tables;
    final Rounds rounds;
    /** Emitted by the task's own thread, since operators downstream may rely on that. */
    final ArrayDeque<O> outputs = new ArrayDeque<>();

    private final ProgramSettings settings;
    private final Set<String> functions;
    private final int workers;
    private final Session session;
    private final Journal journal;
    private final Coroutine program;
    private long heldBytes;
    private Handle lastPush = () -> {};

    ProgramStore(ProgramWork<O> work, int workers, Session session, Journal journal, Coroutine program) {
        settings = work.settings();
        functions = work.functions().keySet();
        this.workers = workers;
        this.session = session;
        this.journal = journal;
        this.program = program;
        rounds = new Rounds(session, journal, settings.consistency);
        tables = IntStream.range(0, settings.tables.size())
                .mapToObj(table -> new TableClient(settings, table, session))
                .toList();
    }

    private TableClient clientOf(ParameterTable table) {
        program.checkTurn();
        return tables.get(settings.indexOf(table));
    }

    @Override
    public int rank() {
        return session.worker;
    }

    @Override
    public int numWorkers() {
        return workers;
    }

    @Override
    public int numServers() {
        return session.servers();
    }

    @Override
    public int serverOf(ParameterTable table, long key) {
        table.checkKey(key);
        return clientOf(table).sharding().serverOf(key);
    }

    @Override
    public Handle init(Slice slice, float... values) {
        long[] tickets = store(slice, values, true);
        return () -> awaitStores(tickets);
    }

    @Override
    public Handle push(Slice slice, float... values) {
        boolean synchronous = settings.consistency.isSynchronous();
        heldBytes = (rounds.pushedInRound ? heldBytes : 0) + (long) slice.size() * Float.BYTES + 64;
        if (synchronous && heldBytes > MAX_HELD_BYTES + 64) {
            throw new BadInputException(
                    "Worker " + rank()
                            + " pushed more than 1 GiB in one synchronous round, which servers would have to hold. End the round sooner.");
        }
        // The round of a replayed push is not known, but it is no later than the one at the time of the wait.
        long closing = journal.isReplaying() ? Long.MAX_VALUE : session.clock() + 1;
        long[] tickets = store(slice, values, false);
        rounds.pushedInRound = true;
        if (!synchronous) {
            return () -> awaitStores(tickets);
        }
        long round = rounds.ended;
        lastPush = () -> {
            program.checkTurn();
            if (rounds.ended == round) {
                rounds.end();
            }
            rounds.awaitClosed(Math.min(closing, session.clock()));
        };
        return lastPush;
    }

    private long[] store(Slice slice, float[] values, boolean init) {
        TableClient table = clientOf(slice.table());
        float[] rows = table.checked(slice, values, init);
        session.awaitRoom();
        return journal.count((init ? Call.INIT : Call.PUSH).with(table.hashOf(slice)))
                ? table.store(slice, rows, init)
                : new long[0];
    }

    private void awaitStores(long[] tickets) {
        program.checkTurn();
        session.awaitStores(tickets, 0);
        tables.forEach(TableClient::invalidateCache);
    }

    @Override
    public float[] pull(Slice slice) {
        TableClient table = clientOf(slice.table());
        return read(table, slice, "", () -> List.of(table.pull(slice, rounds.needs())))
                .get(0);
    }

    @Override
    public List<float[]> pull(Slice slice, String function, float... argument) {
        TableClient table = clientOf(slice.table());
        if (!functions.contains(function)) {
            throw new BadInputException(
                    "The KVPlan has no pull function \"" + function + "\", only " + functions + ".");
        }
        return read(table, slice, function, () -> table.compute(slice, rounds.needs(), function, argument));
    }

    private List<float[]> read(TableClient table, Slice slice, String function, Supplier<List<float[]>> make) {
        return journal.pull(Call.PULL.with(table.hashOf(slice) + function.hashCode()), () -> {
            List<float[]> results = make.get();
            rounds.noteClosed(slice.size() > 0 ? rounds.needs() : 0);
            return results;
        });
    }

    @Override
    public float[] pushPull(Slice slice, float... values) {
        push(slice, values);
        if (settings.consistency.isSynchronous()) {
            rounds.end();
        }
        // The pull follows the push on every channel, so it needs no wait between them.
        clientOf(slice.table()).invalidateCache();
        return pull(slice);
    }

    @Override
    public void waitAll() {
        lastPush.await();
        awaitStores(session.storesSent());
    }

    @Override
    public void barrier(String name) {
        program.checkTurn();
        rounds.barrier(name);
        tables.forEach(TableClient::invalidateCache);
    }

    @Override
    public void rounds(long count, Round body) throws Exception {
        rounds(count, Codec.longs(), 0L, (index, unused) -> {
            body.run(index);
            return unused;
        });
    }

    @Override
    public <T> T rounds(long count, Codec<T> codec, T initial, CarryingRound<T> body) throws Exception {
        return loop(count, carried -> true, codec, initial, body);
    }

    @Override
    public <T> T roundsWhile(Predicate<T> goesOn, Codec<T> codec, T initial, CarryingRound<T> body) throws Exception {
        return loop(Long.MAX_VALUE, goesOn, codec, initial, body);
    }

    private <T> T loop(long count, Predicate<T> goesOn, Codec<T> codec, T initial, CarryingRound<T> body)
            throws Exception {
        program.checkTurn();
        Check.that(count >= 0, "the number of rounds must be 0 or more, but is " + count);
        Journal.Loop loop = journal.enterLoop(Call.LOOP.with(count));
        T carried = initial;
        int lastSize = Integer.BYTES + Long.BYTES;
        if (loop.first() > 0) {
            carried = Codecs.decode(codec, loop.carried());
            rounds.markEnded();
            // The skipped passes may have pushed, and waitAll must cover that.
            lastPush = () -> rounds.awaitClosed(settings.consistency.isSynchronous() ? session.clock() : 0);
        }
        for (long index = loop.first(); index < count && goesOn.test(carried); index++) {
            long ended = rounds.ended;
            long waits = session.waits;
            carried = body.run(index, carried);
            if (rounds.ended == ended || rounds.pushedInRound) {
                rounds.end();
            }
            byte[] encoded = Codecs.encode(codec, carried, lastSize);
            lastSize = encoded.length;
            loop.finishPass(index, encoded);
            if (session.waits == waits) {
                session.pause();
            }
        }
        return carried;
    }

    @Override
    public void emit(O output) {
        program.checkTurn();
        if (journal.count(Call.EMIT.with(0))) {
            outputs.add(output);
            if (outputs.size() >= MAX_QUEUED_OUTPUTS) {
                session.pause();
            }
        }
    }

    @Override
    public void record(String name, double sum, long count) {
        program.checkTurn();
        if (journal.count(Call.RECORD.with(0))) {
            session.metrics.record(name, sum, count);
        }
    }
}
