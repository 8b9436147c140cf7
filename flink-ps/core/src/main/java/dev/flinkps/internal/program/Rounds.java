package dev.flinkps.internal.program;

import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.metric.Metrics;
import dev.flinkps.worker.Consistency;
import java.util.OptionalInt;

/** A program's place among the other workers: ends its rounds, waits for theirs, and meets them at barriers. */
final class Rounds {
    /** How far a worker that only pushes may get ahead of what it knows to be closed, beyond the staleness. */
    private static final int UNCHECKED_ROUNDS = 2;

    private static final long END_ROUND = 1;
    private static final long BARRIER = 2;

    /** The barriers that this worker has passed. */
    long barriers;
    /** A checkpoint may find a worker still waiting at a barrier that the servers have opened. */
    long barriersOpened;
    /** Counts in this run of the program, also while it replays. Only changes matter. */
    long ended;

    boolean pushedInRound;
    /** Whether the program waits at a barrier that it called. */
    boolean atBarrier;

    private final Session session;
    private final Journal journal;
    private final OptionalInt staleness;
    private long knownClosed;

    Rounds(Session session, Journal journal, Consistency consistency) {
        this.session = session;
        this.journal = journal;
        staleness = consistency.staleness();
    }

    /** The rounds that must be closed before a read. */
    long needs() {
        return staleness.isPresent() ? Math.max(0, session.clock() - staleness.getAsInt()) : 0;
    }

    void noteClosed(long rounds) {
        knownClosed = Math.max(knownClosed, rounds);
    }

    void end() {
        markEnded();
        if (journal.count(END_ROUND)) {
            session.endRound();
            announce();
        }
        if (needs() - knownClosed > UNCHECKED_ROUNDS) {
            // Servers hold a synchronous push until its round closes.
            awaitClosed(needs());
        }
    }

    void markEnded() {
        ended++;
        pushedInRound = false;
    }

    void announce() {
        Metrics metrics = session.metrics.drain();
        // Without a bound nobody waits for a clock.
        int servers =
                staleness.isPresent() ? session.servers() : metrics.names().isEmpty() ? 0 : 1;
        for (int server = 0; server < servers; server++) {
            session.membership.send(
                    server, new ToServer.Clock(session.worker, session.clock(), server == 0 ? metrics : Metrics.NONE));
        }
    }

    void awaitClosed(long rounds) {
        if (!journal.isReplaying()) {
            session.askAll(server -> ToServer.Fetch.nothing(session.worker, session.clock(), rounds));
            session.awaitReplies();
            noteClosed(rounds);
        }
    }

    void barrier(String name) {
        if (pushedInRound && journal.count(END_ROUND)) {
            session.endRound();
        }
        markEnded();
        if (!journal.isReplaying()) {
            atBarrier = true;
            meet(name.isEmpty() ? "at barrier()" : "at barrier(\"" + name + "\")", false);
            atBarrier = false;
        }
        journal.count(BARRIER + name.hashCode());
    }

    /** Waits for all workers, which must come with the same description of where they are. */
    void meet(String place, boolean last) {
        // The end is met again after a restore, since that is where the last version is published.
        if (barriers >= barriersOpened || last) {
            session.countBytes();
            session.membership.endEpoch(session.metrics.drain(), place, last);
            session.awaitReplies();
        }
        barriers++;
        noteClosed(session.clock());
    }
}
