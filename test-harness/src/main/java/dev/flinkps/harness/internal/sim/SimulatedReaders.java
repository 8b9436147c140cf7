package dev.flinkps.harness.internal.sim;

import dev.flinkps.harness.internal.check.AuditedWorker;
import dev.flinkps.harness.internal.check.ModelRows;
import dev.flinkps.harness.internal.check.Violation;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Committer;
import dev.flinkps.internal.server.cut.Publisher;
import dev.flinkps.publish.ModelVersion;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.DoubleAdder;

/** A reader outside the simulated job, which outlives its crashes, with the committer before it and the checks on what it sees. */
final class SimulatedReaders implements Publisher.Out {
    private record Delivery(long dueMillis, byte[] record) {}

    final List<ModelVersion> seen = new ArrayList<>();
    private final World world;
    private final boolean audited;
    private final Assembler<ModelVersion> assembler = Access.assembler(Assembler.NEWEST);
    /** In no order, so a commit may overtake its chunks. */
    private final List<Delivery> underWay = new ArrayList<>();

    private Committer committer = new Committer();
    /** For each server, the parts that the committer has yet to get. A barrier there waits for those of all servers. */
    private final Map<Integer, ArrayDeque<Committer.Part>> unread = new TreeMap<>();

    SimulatedReaders(World world, boolean audited) {
        this.world = world;
        this.audited = audited;
    }

    @Override
    public void chunk(Chunk chunk) {
        underWay.add(new Delivery(world.arrivalMillis(), chunk.bytes()));
    }

    @Override
    public void part(Committer.Part part) {
        unread.computeIfAbsent(part.server(), unused -> new ArrayDeque<>()).add(part);
        if (world.sabotage.commitsEarly()) {
            readAll();
        }
    }

    /** A server has passed a barrier, and the committer reads its channel up to there. */
    void onBarrier(int server) {
        unread.getOrDefault(server, new ArrayDeque<>()).forEach(committer::add);
        unread.remove(server);
    }

    void onComplete(long checkpoint) {
        committer.onBarrier(checkpoint);
        // The notice may be lost.
        if (!world.rough || !world.oneIn(4)) {
            send(committer.onComplete(checkpoint));
        }
    }

    private void send(List<Commit> commits) {
        commits.forEach(commit -> underWay.add(new Delivery(world.arrivalMillis(), commit.encode())));
    }

    private void readAll() {
        List.copyOf(unread.keySet()).forEach(this::onBarrier);
        send(committer.releaseAll());
    }

    /** Nothing that a reader has seen, or is about to, may be missing from what the job goes on with. */
    void onRestore(ModelRows restored) {
        committer = new Committer();
        unread.clear();
        deliver(Long.MAX_VALUE);
        if (audited && !seen.isEmpty()) {
            ModelVersion last = seen.get(seen.size() - 1);
            Map<Long, float[]> counts = restored.table(AuditedWorker.EXAMPLES.name());
            last.forEachRow(AuditedWorker.EXAMPLES.name(), (key, values) -> {
                if (counts.getOrDefault(key, new float[1])[0] < values[0]) {
                    throw new Violation("versions", "a restore took back " + last + ", which a reader has seen");
                }
            });
        }
    }

    /** The job's last checkpoint has completed. */
    void onEnd() {
        readAll();
        deliver(Long.MAX_VALUE);
    }

    void deliver(long untilMillis) {
        for (Iterator<Delivery> all = underWay.iterator(); all.hasNext(); ) {
            Delivery next = all.next();
            if (next.dueMillis <= untilMillis) {
                all.remove();
                assembler.accept(next.record);
                assembler
                        .current()
                        .filter(now ->
                                seen.isEmpty() || !seen.get(seen.size() - 1).equals(now))
                        .ifPresent(this::check);
            }
        }
    }

    private void check(ModelVersion version) {
        if (!seen.isEmpty() && version.number() <= seen.get(seen.size() - 1).number()) {
            throw new Violation("versions", "a reader saw " + version + " after " + seen.get(seen.size() - 1));
        }
        seen.add(version);
        DoubleAdder examples = new DoubleAdder();
        version.forEachRow(
                AuditedWorker.EXAMPLES.name(),
                (key, values) -> examples.add(values[0] - values[AuditedWorker.HELD_OUT]));
        List<String> shards = new ArrayList<>();
        version.forEachRow(AuditedWorker.ROUNDS.name(), (key, values) -> shards.add(Arrays.toString(values)));
        if (audited
                && ((long) examples.sum() != version.examples()
                        || new HashSet<>(shards).size() > 1
                        || shards.size() % AuditedWorker.SHARDS != 0)) {
            throw new Violation("versions", version + " is torn: its shards hold different pushes");
        }
    }
}
